"""Two modules of one build define the same qualified name."""

import pytest

from tests.support.calls import calls, uncertain_calls

SILO = "package ranch; public class Silo { public int fill() { return 1; } public static int size() { return 1; } }"
PAGE = "package site; import ranch.Silo; class Page { int show(Silo silo) { return silo.fill(); } }"
MODULES = {"north/src/main/java/Silo.java": SILO, "south/src/main/java/Silo.java": SILO}
WEB = "web/src/main/java/Page.java"


def modules_called(files):
    return [call.split(" -> ")[1].partition("/")[0] for call in calls(MODULES | {WEB: PAGE} | files)]


def pom(artifact, *dependencies, parent=""):
    listed = "".join(f"<dependency><groupId>farm</groupId>{each}</dependency>" for each in dependencies)
    return f"""<project xmlns="http://maven.apache.org/POM/4.0.0">{parent}<groupId>farm</groupId>
        <artifactId>{artifact}</artifactId><dependencies>{listed}</dependencies></project>"""


@pytest.mark.parametrize(
    "files",
    [
        {"web/build.gradle": "dependencies {\n// api project(':north')\nimplementation project(':south') }"},
        {"web/build.gradle": "dependencies { runtimeOnly project(':north'); compile project(path: ':south') }"},
        {"web/build.gradle": "dependencies {\xa0implementation\xa0project(':south')\xa0}"},
        {"web/build.gradle.kts": 'dependencies { testImplementation(project(":north")); api(project(":south")) }'},
        {
            "settings.gradle.kts": 'include(":deep-south")\nproject(":deep-south").projectDir = file("south")',
            "web/build.gradle.kts": "dependencies { implementation(projects.deepSouth) }",
        },
        {
            "web/build.gradle": "dependencies { implementation project(':a')\nimplementation project(':b') }",
            "a/build.gradle": "dependencies { implementation project(':north') }",
            "b/build.gradle": "dependencies { api project(':south')\napi project(':web') }",
        },
        {
            "web/pom.xml": pom("web", "<artifactId>n</artifactId><scope>test</scope>", "<artifactId>b</artifactId>"),
            "b/pom.xml": pom("b", "<artifactId>s</artifactId>"),
            "north/pom.xml": pom("n"),
            "south/pom.xml": pom("s"),
        },
        {
            "pom.xml": pom("all", "<artifactId>s</artifactId>"),
            "web/pom.xml": pom("web", parent="<parent><groupId>farm</groupId><artifactId>all</artifactId></parent>"),
            "north/pom.xml": pom("n"),
            "south/pom.xml": pom("s"),
        },
    ],
)
def test_a_call_goes_to_the_module_on_the_class_path(files):
    assert modules_called(files) == ["south"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (WEB, "class Page { int show() { return ranch.Silo.size(); } }"),
        (WEB, "import static ranch.Silo.size; class Page { int show() { return size(); } }"),
        (WEB, "import ranch.*; class Page { int show() { return Silo.size(); } }"),
        ("web/src/main/Page.kt", "import ranch.Silo\nfun show() = Silo.size()"),
        ("web/src/main/Page.scala", "import ranch.Silo\nobject Page { def show(s: Silo) = s.fill() }"),
    ],
)
def test_the_class_path_decides_however_the_class_is_named(path, text):
    assert modules_called({"web/build.gradle": "api project(':south')", WEB: "", path: text}) == ["south"]


def test_the_class_path_decides_between_kotlin_functions_and_extensions():
    tools = "package ranch\nfun dig() = 1\nfun String.sow() = 2"
    files = {f"{module}/src/Tools.kt": tools for module in ("north", "south")}
    files["web/src/Page.kt"] = 'import ranch.*\nfun show() = dig() + "a".sow()'
    assert modules_called(files | {"web/build.gradle": "api project(':south')", WEB: ""}) == ["south", "south"]


def test_a_call_is_uncertain_if_no_build_file_decides():
    assert modules_called({}) == []
    assert len(uncertain_calls(MODULES | {WEB: PAGE})) == 2


def test_a_project_reference_decides_in_csharp():
    silo = "namespace Ranch; public class Silo { public int Fill() => 1; }"
    files = {
        "North/Silo.cs": silo,
        "North/North.csproj": "<Project/>",
        "South/Silo.cs": silo,
        "South/South.csproj": "<Project/>",
        "Web/Web.csproj": r'<Project><ProjectReference Include="..\South\South.csproj"/></Project>',
        "Web/Page.cs": "using Ranch; class Page { int Show(Silo silo) => silo.Fill(); }",
    }
    assert calls(files) == ["Web/Page.cs:Page.Show -> South/Silo.cs:Silo.Fill"]
