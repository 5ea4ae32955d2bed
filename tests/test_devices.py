"""One code path for every device.

Without a GPU, torch's meta device stands in for one: it has shapes and no values, and an operation that mixes its
tensors with the CPU's fails here as it would on CUDA.
"""

from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import concorde
from benchmarks.common import MESSAGES as UNSEEN
from concorde.pipeline.devices import choose_device
from concorde.pipeline.generator.writer import Prompt
from concorde.training.run import Run
from tests.support.toys import write_toy

META = torch.device("meta")
MESSAGES = ["Как тебя зовут?", "купила новую лампу", "Люблю футбол. А у тебя есть хобби?"]


class OneDevice(TorchDispatchMode):
    """Fails an operation whose tensors are on different devices, other than a copy or a scalar."""

    def __init__(self):
        super().__init__()
        self.on_meta = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        devices = {leaf.device for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor) and leaf.dim()}
        assert len(devices) <= 1 or "copy" in str(operation), f"{operation} mixes {devices}"
        self.on_meta += META in devices
        return operation(*args, **kwargs or {})


@pytest.fixture
def valueless(monkeypatch):
    """Lets results come back from the meta device, as zeros."""
    cpu, tolist, truth = torch.Tensor.cpu, torch.Tensor.tolist, torch.Tensor.__bool__
    monkeypatch.setattr(torch.Tensor, "cpu", lambda t: torch.zeros_like(t, device="cpu") if t.is_meta else cpu(t))
    monkeypatch.setattr(torch.Tensor, "tolist", lambda t: tolist(t.cpu()))
    monkeypatch.setattr(torch.Tensor, "__bool__", lambda t: t.is_meta or truth(t))


def test_the_check_catches_a_stray_tensor():
    with pytest.raises(AssertionError, match="mixes"), OneDevice():
        torch.zeros(3, device=META)[torch.tensor([0])]


def test_inference_leaves_no_tensor_behind(monkeypatch, valueless):
    for module in ("chatbot", "agreement.inflector", "reinflection.reinflector"):
        monkeypatch.setattr(f"concorde.pipeline.{module}.choose_device", lambda name: META)
    chatbot, reinflector = concorde.Chatbot.load(), concorde.Reinflector.load()
    with OneDevice() as watch:
        assert len(chatbot.answer(MESSAGES)) == len(MESSAGES)
        assert len(chatbot.generator.write([Prompt(["привет"])], 2, sample=True)) == 1
        assert chatbot.inflector.agree_batch(["два заяц", "тайна"], ["", "что прячут?"])
        assert len(reinflector.reinflect_batch([("pos=N", [("pos=N", "дом")])])) == 1
    assert watch.on_meta > 100


@pytest.mark.parametrize(
    ("kind", "arch"),
    [("agreement", arch) for arch in (None, "q-concorde", "hierarchical", "bigram")]
    + [("chatbot", None), ("situations", None), ("reinflection", "copy"), ("reinflection", "med")],
)
def test_training_leaves_no_tensor_behind(tmp_path, monkeypatch, kind, arch):
    tasks, train = [], Run.train
    monkeypatch.setattr(
        Run,
        "train",
        lambda run, part, task, schedule, **more: (
            tasks.append(task),
            train(run, part, task, replace(schedule, epochs=1), **more),
        ),
    )
    corpus, recipe = write_toy(tmp_path, kind)
    concorde.train(kind, [corpus], tmp_path / "model", arch=arch, recipe=None if arch else recipe, device="cpu")
    assert tasks
    for task in tasks:
        task.network.to(META).train()
        with OneDevice():
            task.loss(task.development(), META)[0].backward()
        assert all(weight.grad is None or weight.grad.is_meta for weight in task.network.parameters())


@pytest.mark.parametrize(("name", "cause"), [("gpu", "Unknown device"), ("cuda:99", "is not there")])
def test_a_wrong_device_is_named(name, cause):
    with pytest.raises(concorde.ConcordeError, match=cause):
        choose_device(name)


@pytest.mark.cuda
def test_cuda_answers_as_the_cpu_does(chatbot):
    on_gpu = concorde.Chatbot.load()
    assert next(on_gpu.generator.network.parameters()).is_cuda
    # 16-bit products round differently on the two, so a near tie may go either way.
    pairs = list(zip(on_gpu.answer(UNSEEN), chatbot.answer(UNSEEN), strict=True))
    assert sum(one.reply == other.reply for one, other in pairs) >= 0.95 * len(pairs)
    assert all(one.confidence == pytest.approx(other.confidence, abs=0.15) for one, other in pairs)
    lemmas = [" ".join(one.lemmas) for one, _ in pairs]
    texts = zip(on_gpu.inflector.agree_batch(lemmas), chatbot.inflector.agree_batch(lemmas), strict=True)
    assert sum(one == other for one, other in texts) >= 0.95 * len(lemmas)
    query = "pos=N,case=GEN,num=PL", [("pos=N,case=NOM,num=SG", "лампа")]
    assert concorde.Reinflector.load().reinflect(*query) == concorde.Reinflector.load(device="cpu").reinflect(*query)
    assert all(one.reply for one in on_gpu.answer(MESSAGES, system="paper"))


@pytest.mark.cuda
@pytest.mark.parametrize("kind", ["agreement", "chatbot"])
def test_a_model_trained_on_cuda_resumes_and_runs_on_the_cpu(tmp_path, kind):
    corpus, recipe = write_toy(tmp_path, kind)
    for device in ("cuda", "cpu", "cuda"):
        model = concorde.train(kind, [corpus], tmp_path / "model", recipe=recipe, device=device)
    figures = concorde.evaluate(kind, corpus, model=model, device="cpu")
    assert figures["word"] > 95 if kind == "agreement" else figures["perplexity"] < 5
