"""How well a trained model's probabilities are calibrated."""

from functools import partial

from assaystat.core.result import Axis, Chart, Line, Panel, Points, Segments
from assaystat.models.outbreak.agreement import Agreement, rough_limits


def calibration_chart(agreement: Agreement) -> Chart:
    caption = (
        "Cross-validated probabilities of every agent, in bands of ten points, against how "
        "often the agent was the true one. Strokes are rough 95% intervals."
    )
    return Chart("calibration", "Calibration", partial(_panels, agreement), caption)


def _panels(agreement: Agreement) -> list[Panel]:
    bands = agreement.calibration
    x, y = bands["predicted"], bands["observed"]
    lower, upper = rough_limits(y, bands["predictions"])
    marks = [
        Line([0, 1], [0, 1], dashed=True, label="perfect", colour="muted"),
        Segments(x, lower, x, upper),
        Points(x, y, label="cross-validated"),
    ]
    return [Panel(Axis("Predicted probability", "percent"), Axis("Came true", "percent"), marks)]
