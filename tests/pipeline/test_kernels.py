import pytest
import torch

from concorde.pipeline.kernels import Linear, Lstm


@pytest.mark.parametrize("rows", [1, 5, 300])
@pytest.mark.parametrize("exact", [True, False])
def test_inference_gives_what_training_does_even_after_the_weights_change(monkeypatch, rows, exact):
    if exact:
        monkeypatch.setattr("concorde.pipeline.kernels.product_type", lambda device: torch.float32)
    tolerance = {"atol": 1e-4, "rtol": 1e-4} if exact else {"atol": 0.1, "rtol": 0.02}
    torch.manual_seed(0)
    lstm, layer = Lstm(24, 16), Linear(16, 40)
    for steps in (7, 1):
        states, start = torch.randn(steps, rows, 24), (torch.randn(1, rows, 16), torch.randn(1, rows, 16))
        torch.nn.init.normal_(lstm.weight_hh_l0)
        output, last = lstm(states, start)
        expected = [layer(output), *last]
        with torch.inference_mode():
            lstm(torch.randn(2, 3, 24))
            output, last = lstm(states, start)
            torch.testing.assert_close([layer(output), *last], expected, **tolerance)


def test_a_rows_result_is_the_same_in_any_batch():
    torch.manual_seed(0)
    lstm, layer, states = Lstm(64, 48), Linear(48, 100), torch.randn(6, 70, 64)
    with torch.inference_mode():
        whole = layer(lstm(states)[0])
        for rows in (1, 9, 33):
            torch.testing.assert_close(layer(lstm(states[:, :rows])[0]), whole[:, :rows], atol=1e-5, rtol=1e-5)
