import pytest
import torch

from concorde.pipeline.kernels import Linear, Lstm


@pytest.mark.parametrize("rows", [1, 5, 300])
def test_inference_gives_what_training_does_even_after_the_weights_change(rows):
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
            torch.testing.assert_close([layer(output), *last], expected, atol=1e-4, rtol=1e-4)
