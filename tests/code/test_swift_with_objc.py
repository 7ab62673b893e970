"""Swift and Objective-C in one app."""

import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, uncertain_calls


def gauge(declaration, body=None):
    return {
        "App/Gauge.h": f"@interface Gauge : NSObject\n{declaration};\n@end",
        "App/Gauge.m": f'#import "Gauge.h"\n@implementation Gauge\n{body or declaration} {{}}\n@end',
    }


@pytest.mark.parametrize(
    ("declaration", "call", "selector"),
    [
        ("- (void)drain", "gauge.drain()", "drain"),
        ("+ (Gauge *)shared", "Gauge.shared()", "shared"),
        ("- (void)pour:(int)amount at:(int)rate", "gauge.pour(1, at: 2)", "pour:at:"),
        ("- (void)drainWithRate:(int)rate", "gauge.drain(withRate: 1)", "drainWithRate:"),
        ("- (void)drainIntoBucket:(RBBucket *)bucket", "gauge.drain(into: b)", "drainIntoBucket:"),
        ("- (void)addObserver:(id<RBObserver>)o", "gauge.add(o)", "addObserver:"),
        ("- (BOOL)saveAndReturnError:(NSError **)error", "try gauge.save()", "saveAndReturnError:"),
        ("- (BOOL)load:(int)n error:(NSError **)error", "try gauge.load(1)", "load:error:"),
    ],
)
def test_swift_calls_a_method_by_the_name_that_it_is_imported_under(declaration, call, selector):
    files = gauge(declaration) | {"App/Use.swift": f"func use(gauge: Gauge) {{ {call} }}"}
    assert calls(files) == [f"App/Use.swift:use -> App/Gauge.m:Gauge.{selector}"]


def test_swift_follows_a_name_that_the_header_chooses():
    files = gauge("- (void)pourOut:(int)n NS_SWIFT_NAME(empty(by:))", "- (void)pourOut:(int)n")
    files["App/Use.swift"] = "func use(gauge: Gauge) { gauge.empty(by: 1) }"
    assert [call.rpartition(":Gauge.")[2] for call in calls(files)] == ["pourOut:"]


def test_other_labels_mean_another_method():
    files = gauge("- (void)drain") | {"App/Use.swift": "func use(gauge: Gauge) { gauge.drain(into: 1) }"}
    assert calls(files) == []


def test_swift_makes_and_overrides_what_objective_c_defines():
    files = gauge("- (id)initWithSize:(int)n") | {"App/Use.swift": "func use() { Gauge(size: 1) }"}
    assert calls(files) == ["App/Use.swift:use -> App/Gauge.m:Gauge"]
    assert "App/Use.swift:use -> App/Gauge.m:Gauge.initWithSize:" in edges(files, Predicate.REFERENCES)
    files = gauge("- (void)fillTo:(int)n") | {"App/Big.swift": "class Big: Gauge { override func fill(to n: Int) {} }"}
    assert edges(files, Predicate.OVERRIDES) == ["App/Big.swift:Big.fill -> App/Gauge.m:Gauge.fillTo:"]


@pytest.mark.parametrize(
    ("declaration", "message", "name"),
    [
        ("@objc func swivel() {}", "swivel", "swivel"),
        ("@objc func swivel(to n: Int) {}", "swivelTo:1", "swivel"),
        ("@objc func swivel(angle: Int, speed: Int) {}", "swivelWithAngle:1 speed:3", "swivel"),
        ("@objc(spin:) func swivel(angle: Int) {}", "spin:1", "swivel"),
        ("@objc func swivel() throws {}", "swivelAndReturnError:nil", "swivel"),
        ("@objc var heading = 1", "setHeading:1", "heading"),
    ],
)
def test_objective_c_calls_swift_by_selector(declaration, message, name):
    files = {
        "App/Vane.swift": f"@objc(RBVane) class Vane: NSObject {{\n{declaration}\n}}",
        "App/Mast.m": f"void service(RBVane *vane) {{ [vane {message}]; }}",
    }
    assert calls(files) == [f"App/Mast.m:service -> App/Vane.swift:Vane.{name}"]


def test_swift_sees_only_the_c_that_a_bridging_header_includes():
    files = {
        "App/App-Bridging-Header.h": '#import "all.h"',
        "App/all.h": '#include "sum.h"',
        "App/sum.h": "int sum(int a);",
        "App/sum.c": "int sum(int a) { return a; }",
        "engine/task.h": "class Task { public: void cancel() {} };\nint other(int a);",
        "App/Use.swift": "func use(x: Any) { sum(1); other(1); Task(); unknown().next.cancel() }",
    }
    assert calls(files) == ["App/Use.swift:use -> App/sum.c:sum"]
    assert uncertain_calls(files) == []
