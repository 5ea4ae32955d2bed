"""`train agreement`, for any architecture."""

import torch

from concorde.normalizer import ConcordeError, Normalizer
from concorde.pipeline.agreement.architectures import OURS, architecture_of, load_agreement
from concorde.pipeline.agreement.base import PART
from concorde.pipeline.agreement.chooser import Chooser
from concorde.pipeline.agreement.vocabulary import Vocabulary
from concorde.pipeline.folder import ModelFolder
from concorde.training.agreement.choosing import ChoosingTask, new_chooser
from concorde.training.agreement.examples import Corpus
from concorde.training.agreement.spelling import SpellingTask, new_speller
from concorde.training.run import Run


def train_agreement(run: Run) -> None:
    """Train agreement on sentences and dialogues."""
    start, normalizer = run.starting_folder(PART), run.normalizer
    if start and run.arch not in (None, held := architecture_of(ModelFolder.open(start))):
        raise ConcordeError(f"{start} holds a {held} model, not {run.arch}; choose a new --out, and no --from.")
    task = agreement_task(run, Corpus.read(run, normalizer), normalizer)
    run.train(PART, task, run.recipe.schedule)


def agreement_task(run: Run, corpus: Corpus, normalizer: Normalizer) -> ChoosingTask | SpellingTask:
    """A new model or the one to go on from, with its examples."""
    folder = run.open_folder()
    if start := run.starting_folder(PART):
        model = load_agreement(ModelFolder.open(start), torch.device("cpu"), normalizer)
        if isinstance(model, Chooser):  # with every slot kept, as each will come again
            model = Chooser(Vocabulary(model.vocabulary.inventory, normalizer, None), model.network)
    elif run.arch in (None, OURS):
        model = new_chooser(corpus.files, normalizer, run.recipe)
    else:
        model = new_speller(str(run.arch), corpus.files, normalizer, run.recipe)
    return (ChoosingTask if isinstance(model, Chooser) else SpellingTask)(model, folder, corpus)
