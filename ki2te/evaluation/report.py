"""An evaluation as one HTML file that needs nothing else."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ki2te.evaluation import plots, tables
from ki2te.evaluation.results import Evaluation


def report_html(evaluation: Evaluation) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda text: b64encode(text.encode()).decode()
    template = environment.get_template("report.html")
    return template.render(evaluation=evaluation, tables=tables, plots=plots)
