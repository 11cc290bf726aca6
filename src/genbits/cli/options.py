"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from genbits.cli.groups import OptionGroup
from genbits.errors import InputError
from genbits.files import endings
from genbits.releases import is_pretrained

if TYPE_CHECKING:
    from genbits.tables.options import TableOptions


def csv_file(help: str) -> Any:
    """An option that names a CSV file to write."""

    def checked(path: Path | None) -> Path | None:
        if path and path.suffix.lower() != ".csv":
            raise InputError(f"{path} would be written as CSV. End its name in .csv.")
        return path

    return Option(metavar="FILE.csv", help=help, callback=checked)


def lower_case(value: str) -> str:
    return value.lower()


def comma_separated(values: list[str] | None) -> list[str] | None:
    """For an option that may be repeated, or given a list."""
    return [item.strip() for items in values for item in items.split(",")] if values else None


def lower_case_list(values: list[str] | None) -> list[str] | None:
    return comma_separated([value.lower() for value in values or ()])


def _page_name(path: Path | None) -> Path | None:
    """In `tree --report a.csv b.csv` the page's name is forgotten, and the page would replace a table."""
    if path and path.suffix.lower() in endings.DATA:
        raise InputError(f"--report would write a page to {path}. Follow it with a name that ends in .html.")
    return path


Labelled = Annotated[Path, Argument(help="A table, an .npz file, or a folder with a subfolder of images per class.")]
Target = Annotated[str | None, Option(metavar="COL", help="The column of classes.")]
Test = Annotated[Path | None, Option(metavar="DATA", help="Further labelled rows to score.")]
ModelOut = Annotated[Path | None, Option(metavar="MODEL", help="Save the model here.")]
TrustRepeats = Annotated[bool, Option("--trust-repeats", help="Identical rows are separate observations.")]
ImageSize = Annotated[
    int | None, Option(metavar="N", help="The side for a folder's images: 32, or 224 for a pretrained encoder.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", help="Write a page that explains the result.", callback=_page_name)
]
Seed = Annotated[int, Option(help="Fixes every random choice.")]
Delta = Annotated[float, Option(help="The chance that the guarantee may fail.")]
Group = Annotated[str | None, Option(metavar="COL", help="Each row's subject, or none if the rows are independent.")]
Keep = Annotated[
    list[str] | None, Option(metavar="COL", help="A column that new rows will have, whatever the checks find (repeat).")
]
Balanced = Annotated[bool, Option("--balanced", help="Weigh all classes equally, however rare.")]
Tries = Annotated[int, Option(help="How many models or settings you compare on these rows in all.")]
Require = Annotated[
    list[str] | None, Option(metavar="RULE", help="Such as 'precision>=0.9' (repeat). Exit 1 if one is not shown.")
]
Positive = Annotated[str | None, Option(metavar="CLASS", help="The class that precision and recall are about.")]
By = Annotated[list[str] | None, Option(metavar="COL", help="Also bound each subgroup of this column (repeat).")]
LabelCase = Annotated[str | None, Option(metavar="keep|ignore", help="Whether labels 'a' and 'A' are two classes.")]
LabelNa = Annotated[str | None, Option(metavar="keep|drop", help="Whether labels such as NA or null name a class.")]
DateOrder = Annotated[str | None, Option(metavar="day-first|month-first", help="For dates such as 01/02/2024.")]
Device = Annotated[str, Option(metavar="D", help="auto, cpu, cuda, cuda:N or mps.")]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", help="How many cores to use.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")]
Deals = Annotated[int | None, Option(metavar="N", help="How often one table is split in half.")]
GraphInput = Annotated[str | None, Option("--input", metavar="KIND", help="observations, matrix or edges.")]
Colour = Annotated[
    str | None, Option("--colour", "--color", metavar="COL", help="Known kinds to show, such as in --annotations.")
]


class _Reading(OptionGroup):
    drop: Annotated[
        list[str] | None, Option(metavar="COL", help="Leave out these columns (repeat, or use commas).")
    ] = None
    columns: Annotated[list[str] | None, Option(metavar="COL", help="Use only these columns.")] = None
    id: Annotated[str | None, Option(metavar="COL", help="The column that names the rows.")] = None
    transpose: Annotated[bool, Option("--transpose", help="The file has a column for each example.")] = False
    annotations: Annotated[
        Path | None, Option(metavar="FILE", help="A table of targets or groups, joined by name.")
    ] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text's encoding, if it is misread.")] = None
    decimal: Annotated[
        str | None, Option(metavar="point|comma", help="The decimal mark, if the file does not show it.")
    ] = None
    header: Annotated[bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")] = (
        None
    )
    separator: Annotated[
        str | None, Option(metavar="SIGN|tab|space", help="What separates the cells, if it is misread.")
    ] = None

    def as_argument(self) -> "TableOptions":
        from genbits.tables.options import TableOptions

        return TableOptions(**{name: value for name, value in self.items() if value is not None})


Table = Annotated["TableOptions", _Reading]


def encoder_name(given: str) -> str:
    return given if is_pretrained(given) else given.lower()


def image_side(given: int | None, encoder: str) -> int:
    return given if given is not None else 224 if is_pretrained(encoder) else 32
