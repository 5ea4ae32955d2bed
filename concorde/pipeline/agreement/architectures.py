"""Which agreement model a folder holds."""

import torch

from concorde.normalizer import Normalizer
from concorde.pipeline.agreement.base import PART
from concorde.pipeline.agreement.chooser import Chooser
from concorde.pipeline.agreement.paper_networks import BY_LINE, BY_WORD
from concorde.pipeline.agreement.speller import Speller
from concorde.pipeline.folder import ModelFolder

OURS = "lexicon"
ARCHITECTURES = (OURS, *BY_WORD, *BY_LINE)


def architecture_of(folder: ModelFolder) -> str:
    """The name that `--arch` has for a folder's agreement model."""
    return folder.architecture(PART, OURS)


def load_agreement(folder: ModelFolder, device: torch.device, normalizer: Normalizer) -> Chooser | Speller:
    """A folder's agreement model."""
    return (Chooser if architecture_of(folder) == OURS else Speller).load(folder, device, normalizer)
