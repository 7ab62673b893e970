import subprocess
import sys
from pathlib import Path

from muniment.gateway import operations as listing


def test_a_door_gets_the_operations_of_every_module_that_declares_some():
    top = Path(listing.__file__).parents[2]
    declaring = {file for file in top.rglob("*.py") if "\n@operation(" in file.read_text()}
    code = f"from {listing.__name__} import *\nfor each in operations().values(): print(each.function.__module__)"
    listed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {top / f"{module.replace('.', '/')}.py" for module in listed} == declaring
