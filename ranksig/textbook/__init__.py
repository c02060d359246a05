"""The methods as the course defines them: short, plain and slow. The fast code must equal them."""

from ranksig.textbook.many_classes import (
    binary_vote,
    hierarchy_calls,
    one_vs_one_calls,
    one_vs_rest_calls,
)
from ranksig.textbook.marker_scores import correct_samples, distances_to_others
from ranksig.textbook.nearest_neighbors import find_neighbors, knn_calls, squared_distances
from ranksig.textbook.pair_scores import class_mean, delta, gamma, probability, rule_delta
from ranksig.textbook.pair_search import score_pairs, vote_on_equal
from ranksig.textbook.ranking import ranks
from ranksig.textbook.risk_scores import (
    choose_risk_genes,
    gehan_scores,
    harrell_c,
    kaplan_meier,
    lived_longer,
    risk_score,
)
from ranksig.textbook.subset_search import Score, Subset, beam_search, sample_margins, subset_score
from ranksig.textbook.validation import (
    balanced_accuracy,
    choose_k,
    held_out_calls,
    scores_by_k,
    standard_error,
    stratified_folds,
)
from ranksig.textbook.voting import (
    cast_vote,
    decide,
    disjoint_pairs,
    fit_ktsp,
    is_blank,
    predict,
    tie_order,
    vote_table,
)

__all__ = [
    "Score",
    "Subset",
    "balanced_accuracy",
    "beam_search",
    "binary_vote",
    "cast_vote",
    "choose_k",
    "choose_risk_genes",
    "class_mean",
    "correct_samples",
    "decide",
    "delta",
    "disjoint_pairs",
    "distances_to_others",
    "find_neighbors",
    "fit_ktsp",
    "gamma",
    "gehan_scores",
    "harrell_c",
    "held_out_calls",
    "hierarchy_calls",
    "is_blank",
    "kaplan_meier",
    "knn_calls",
    "lived_longer",
    "one_vs_one_calls",
    "one_vs_rest_calls",
    "predict",
    "probability",
    "ranks",
    "risk_score",
    "rule_delta",
    "sample_margins",
    "score_pairs",
    "scores_by_k",
    "squared_distances",
    "standard_error",
    "stratified_folds",
    "subset_score",
    "tie_order",
    "vote_on_equal",
    "vote_table",
]
