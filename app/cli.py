"""The `proxygap` command: finds the subcommands and turns errors into exit statuses."""

import gc
import pkgutil
import sys
import traceback
from importlib import import_module

import click

from proxygap.app import commands
from proxygap.warehouse.errors import ProxygapError
from proxygap.warehouse.terminal import say


@click.group(
    commands=[
        import_module(f"{commands.__name__}.{module.name}").command
        for module in pkgutil.iter_modules(commands.__path__)
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="proxygap")
def cli() -> None:
    """Is your RL run hacking its reward, since when, on which prompts, and how?

    \b
    Example:
      proxygap import runs/grpo && proxygap build && proxygap report

    Data lives in $PROXYGAP_HOME, or else ./proxygap-data. Exit status: 0 done, 1 --fail-on
    matched, 2 bad input or usage, 3 anything else.
    """


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. 1 is kept for a matched --fail-on."""
    try:
        return cli.main(arguments, prog_name="proxygap", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort:
        say("Stopped.")
    except ProxygapError as error:
        say(f"Error: {error}")
        return error.exit_status
    except OSError as error:
        say(f"Error: {error}")
    except Exception:
        say(traceback.format_exc())
    return 3


def main() -> None:
    # Loading a library makes many objects that all stay, so frequent collections only cost time.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    gc.freeze()  # spares a last collection at exit
    sys.exit(status)


if __name__ == "__main__":
    main()
