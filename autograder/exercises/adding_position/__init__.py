"""22.5: adding position to the embeddings."""

from .add_positions import ADD_POSITIONS
from .concatenation_cost import CONCATENATION_COST
from .recover_tokens import RECOVER_TOKENS
from .score_terms import SCORE_TERMS

EXERCISES = [ADD_POSITIONS, SCORE_TERMS, CONCATENATION_COST, RECOVER_TOKENS]
