"""What a project file says about names."""

from typing import Any
from xml.etree import ElementTree

from muniment.ingest.code.linking.units import Reach

_PLAIN = (
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Net.Http",
    "System.Threading.Tasks",
)
_HOSTED = [f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection", "Hosting", "Logging")]
_WEB = [f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing")]
_IMPLICIT_USINGS = {
    "Microsoft.NET.Sdk": _PLAIN,
    "Microsoft.NET.Sdk.Worker": (*_PLAIN, *_HOSTED),
    "Microsoft.NET.Sdk.Web": (*_PLAIN, *_HOSTED, *_WEB),
}
"""A project puts its extensions into these namespaces so that they need no `using`."""


def read_project(text: str) -> dict[str, Any]:
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from error
    plain = (using for using in root.iterfind(".//{*}Using") if not using.get("Alias") and not using.get("Static"))
    listed = [name for using in plain for name in using.get("Include", "").split(";") if name]
    # The setting that turns these on is mostly in another file, and it is on in every new project.
    is_off = root.findtext(".//{*}ImplicitUsings", "").strip().lower() in ("disable", "false")
    references = (each.get("Include", "").replace("\\", "/") for each in root.iterfind(".//{*}ProjectReference"))
    return {
        "usings": listed if is_off else [*listed, *_IMPLICIT_USINGS.get(root.get("Sdk", ""), ())],
        "namespace": root.findtext(".//{*}RootNamespace", "").strip(),
        "dependencies": [(Reach.DEPENDENTS, path) for path in references],
    }
