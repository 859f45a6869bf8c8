"""22.6: a learned table of positions."""

from .table_cost import TABLE_COST
from .table_gradient import TABLE_GRADIENT
from .table_lookup import LOOKUP

EXERCISES = [LOOKUP, TABLE_COST, TABLE_GRADIENT]
