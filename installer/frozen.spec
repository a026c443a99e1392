# PyInstaller's recipe, which freeze.py runs.
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from salengine.data.samples import PHOTOS


def packaged(package, pattern):
    """Files of a package that is never imported. Its __init__ is what the engine finds it by."""
    folder = Path(find_spec(package).origin).parent
    files = [folder / "__init__.py", *folder.glob(pattern)]
    return [(str(file), str(file.parent.relative_to(folder.parent))) for file in files]


data = [
    *collect_data_files("salstudio_resources", include_py_files=True),
    *collect_data_files("salengine", includes=["__init__.pyi"]),
    *copy_metadata("saliency-studio", recursive=True),
    *packaged("mtcnn", "assets/weights/*.lz4"),
    *packaged("rapidocr", "models/*.onnx"),
    *collect_data_files("skimage", includes=[f"data/{name}" for name in PHOTOS]),
]
# Commands, models and figure formats are found by name at run time.
named = [*collect_submodules("salengine"), *collect_submodules("salstudio"), "lz4.frame", "python_calamine"]
named += [f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")]
# torchvision opens its operators' library by its path.
binaries = [(str(file), "torchvision") for file in Path(find_spec("torchvision").origin).parent.glob("_C*")]

entry = Path(SPECPATH, "frozen_main.py")
analysis = Analysis(
    [str(entry)], binaries=binaries, datas=data, hiddenimports=named, excludes=["mtcnn", "rapidocr", "tkinter", "triton"]
)
archive, icon = PYZ(analysis.pure), str(Path("studio.ico").resolve()) if sys.platform == "win32" else None
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=name == "salengine", icon=icon)
    for name in ("salstudio", "salengine")
]
COLLECT(*programs, analysis.binaries, analysis.datas, name="saliency-studio")
