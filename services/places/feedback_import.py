"""Importing ratings and pairs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field
from sqlalchemy import select, tuple_
from sqlalchemy.orm import Session

from ..common.ids import sourced_id
from ..common.importing import FileOptions, Reading, run_import
from ..common.job_runner import Run
from ..common.schemas import Name
from ..common.tables import Columns, Row, read_table
from .cognition.pairs import record_pair, relearn, remove_pairs
from .ratings import HIGHEST, LOWEST, remove_ratings, save_ratings
from .recommending.predictions import fit_shrinkage
from .tables import PairRow, PlaceRow, RatingRow
