"""The kinds of conf/model."""

from sparksweep.learners.boosting import Boosting
from sparksweep.learners.forests import DecisionTree, ExtraTrees, RandomForest
from sparksweep.learners.learner import Learner
from sparksweep.learners.logistic import HingeLogistic, Logistic, SgdLogistic

MODELS: dict[str, type[Learner]] = {
    "random_forest": RandomForest,
    "extra_trees": ExtraTrees,
    "decision_tree": DecisionTree,
    "gbt": Boosting,
    "logistic": Logistic,
    "logistic_hinge": HingeLogistic,
    "logistic_sgd": SgdLogistic,
}
