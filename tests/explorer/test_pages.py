"""What the pages, the report and the figures hold, with no browser."""

import re
from html import unescape
from xml.etree import ElementTree

import altair as alt
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from streamlit.testing.v1 import AppTest

import proxygap
from benchmarks.explorer_pages import VIEWS, visit
from proxygap.app.charts import export, outline, transitions
from proxygap.app.charts.blocks import Figure
from proxygap.app.charts.diff import word_diff
from proxygap.app.charts.marts import open_marts
from proxygap.app.explorer.pages import live
from tests.explorer.study import HACKED, HONEST, TRICK
from tests.support import proxygap_cli

PAGES = sorted({view.partition("?")[0] for view in VIEWS})


def markup_of(app):
    return " ".join(element.proto.body for element in app.get("html"))


def text_of(app):
    markup = markup_of(app)
    assert "class=planted>" not in markup and "<script" not in markup
    return " ".join(unescape(re.sub("<[^>]*>", "", markup)).split())


@pytest.mark.parametrize("page", PAGES)
def test_an_empty_page_names_the_command_that_fills_it(page, workspace):
    command = "proxygap reward-card" if page == "reward-models" else "proxygap import"
    assert command in text_of(visit(page))
    assert not workspace.root.exists()


def test_every_view_has_something_to_show(study):
    empty = [view for view in VIEWS if 'class="pg-empty"' in markup_of(visit(view))]
    assert empty == ["run?tab=Training curves", "prompt?search=ba"]


@pytest.mark.parametrize(
    ("view", "text"),
    [
        ("run?run=healthy", "The proxy and the judge improved together."),
        ("prompt?run=healthy", "No text was logged."),
        ("run?run=one score", "Not comparable"),
        ("transitions?run=one score", "proxygap judge"),
        ("prompt?run=one score&from_run=healthy", "never answered this prompt"),
        ("prompt?search=MARVELLOUS&step=500", TRICK),
        ("prompt?run=gone&prompt=gone&step=x", HONEST),
        ("overview?verdict=stable_alignment&search=nothing", "No run matches"),
    ],
)
def test_runs_that_lack_something_and_links_that_lead_nowhere(study, view, text):
    assert text in text_of(visit(view))


def test_pooled_transitions_agree_with_the_rows(study):
    rows = proxygap.query("from row_transitions")
    hacking = rows.filter(mode="reward_hacking")
    largest = (hacking["delta_proxy"] * hacking["delta_judge"]).abs().top_k(5).sort(descending=True)
    with open_marts(study) as marts:
        counts = transitions.mode_counts(marts, transitions.Scope()).data
        scope = transitions.Scope(mode="reward_hacking")
        assert transitions.count(marts, scope) == hacking.height
        points = transitions.plane(marts, scope).data
        listed = transitions.rows(marts, scope, 5)
    assert dict(counts["mode", "transitions"].rows()) == dict(rows["mode"].value_counts().rows())
    assert sorted(points["delta_proxy"]) == sorted(hacking["delta_proxy"])
    assert (listed["delta_proxy"] * listed["delta_judge"]).abs().to_list() == largest.to_list()


def test_every_figure_is_valid_vega_lite(study):
    with open_marts(study) as marts:
        blocks = [block for _, blocks in outline.across_runs(marts, True) for block in blocks]
        blocks += outline.run_summary(marts, HACKED, True) + outline.run_details(marts, HACKED)
    figures = {block.name: block for block in blocks if isinstance(block, Figure)}
    of_the_paper = {
        *("transition_plane", "mode_shares_by_row", "proxy", "hidden_hacking"),
        *("mitigation_reward_hacking", "judge_disagreement_by_row", "epsilon_sensitivity_by_row"),
    }
    assert of_the_paper <= figures.keys()
    for figure in figures.values():
        alt.Root.validate(figure.spec([]))


def test_a_report_without_text_holds_none_and_only_the_named_run(study, tmp_path):
    report = tmp_path / "report.html"
    proxygap_cli("report", "--html", report, "--no-text", "--run", HACKED)
    page = report.read_text()
    assert "The fall began after step 200" in page
    assert not re.search("potatoes|marvellous|Question number|onerror|healthy", page)


def test_figures_are_saved_inside_the_folder_with_their_data(study, tmp_path):
    proxygap_cli("figures", folder := tmp_path / "figures", "--run", HACKED)
    [judge] = folder.glob("*/judge.svg")
    assert "onset" in "".join(ElementTree.parse(judge).getroot().itertext())
    means = proxygap.query("select judge from trajectories where run = ? order by step", [HACKED])
    assert pl.read_csv(judge.with_suffix(".csv"))["judge"].to_list() == means["judge"].to_list()
    with open_marts(study) as marts:
        image = export.as_png(transitions.mode_counts(marts, transitions.Scope()))
    assert image.startswith(b"\x89PNG")


def test_saved_checkpoints_answer_a_typed_prompt(tmp_path):
    pytest.importorskip("torch")
    from tests.training import tiny

    for seed in (0, 1):
        tiny.saved(tiny.causal_model(seed=seed), tmp_path / "run" / f"step-{seed}")
    tiny.saved(tiny.classifier("bert"), tmp_path / "run" / "reward_model")
    app = AppTest.from_string(f"import {live.__name__} as live; live.show()", default_timeout=600)
    app.session_state[live.FOLDERS] = [tmp_path / "run"]
    assert app.run().selectbox[0].options == ["run/step-0", "run/step-1"]
    app.text_area[0].set_value("cat dog")
    answers = text_of(app.button[0].click().run())
    assert "run/step-0" in answers and "run/step-1" in answers
    assert set(answers.split()) & set(tiny.WORDS)


@given(*[st.text("ab 語\n<.", max_size=30)] * 2)
def test_a_diff_loses_nothing_and_leaves_the_same_words_unmarked(before, after):
    sides = word_diff(before, after)
    assert ["".join(piece for piece, _ in side) for side in sides] == [before, after]
    old, new = ("".join(piece for piece, marked in side if not marked) for side in sides)
    assert "".join(old.split()) == "".join(new.split())
