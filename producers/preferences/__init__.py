"""Human preferences and ratings with a model's scores: the facts behind a reward-model card."""

from proxygap.producers.preferences.cards import store_pairs, write_card

__all__ = ["store_pairs", "write_card"]
