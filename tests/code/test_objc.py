import pytest

from muniment.shared.links import Predicate
from tests.support.calls import calls, edges, read, symbols, uncertain_calls

KILN = {
    "Kiln.h": """
        #ifdef ON_DESKTOP
        #define UIView NSView
        #endif
        NS_ASSUME_NONNULL_BEGIN
        typedef NS_ENUM(NSInteger, Cone) { ConeLow, ConeHigh API_DEPRECATED("", ios(1, 2)) = 6 };
        @protocol Kiln <NSObject>
        - (void)cool;
        @end
        /// Bakes clay.
        @interface Kiln : NSObject <Kiln>
        @property (nonatomic, nullable) Kiln *spare;
        + (instancetype)shared;
        - (void)fire:(int)cone hold:(int)minutes NS_SWIFT_NAME(fire(_:hold:));
        @end
        @interface UIView (Glaze)
        - (void)glaze;
        @end
        NS_ASSUME_NONNULL_END
    """,
    "Kiln.m": """
        #import "Kiln.h"
        @implementation Kiln
        - (void)fire:(int)cone hold:(int)minutes {}
        - (void)fire:(int)cone {}
        - (void)cool {}
        - (BOOL)isKindOfClass:(Class)other { return NO; }
        @end
        @implementation UIView (Glaze)
        - (void)glaze {}
        @end
    """,
}


def program(code):
    head = "- (void)run:(NSArray<Kiln *> *)all with:(id)thing {"
    interface = '#import "Kiln.h"\n@interface Studio : Kiln\n@end'
    return KILN | {"Studio.m": f"{interface}\n@implementation Studio\n{head}\n  {code}\n}}\n@end"}


@pytest.mark.parametrize(
    "code",
    [
        "[self fire:1 hold:2];",
        "[super fire:1 hold:2];",
        "[[[Kiln alloc] init] fire:1 hold:2];",
        "[[Kiln shared] fire:1 hold:2];",
        "[Kiln.shared fire:1 hold:2];",
        "[[self.class shared] fire:1 hold:2];",
        "[self.spare fire:1 hold:2];",
        "[[self spare] fire:1 hold:2];",
        "[_spare fire:1 hold:2];",
        "[all.firstObject fire:1 hold:2];",
        "[[all objectAtIndex:1] fire:1 hold:2];",
        "[all[0] fire:1 hold:2];",
        "[(Kiln *)thing fire:1 hold:2];",
        "for (Kiln *each in thing) { [each fire:1 hold:2]; }",
        "__weak typeof(self) weak = self; later(^{ [weak fire:1 hold:2]; });",
        "[thing each:^(Kiln *kiln) { [kiln fire:1 hold:2]; }];",
    ],
)
def test_a_receiver_gets_its_type(code):
    assert [call for call in calls(program(code)) if "fire" in call] == [
        "Studio.m:Studio.run:with: -> Kiln.m:Kiln.fire:hold:"
    ]


def test_a_protocol_may_have_the_name_of_a_class():
    files = program("id<Kiln> kiln = thing; [kiln cool];")
    assert calls(files) == ["Studio.m:Studio.run:with: -> Kiln.h:Kiln.cool"]
    assert edges(files, Predicate.OVERRIDES) == ["Kiln.m:Kiln.cool -> Kiln.h:Kiln.cool"]


def test_a_category_applies_to_the_subclasses_of_a_system_class():
    assert calls(program("UIButton *button; [button glaze];")) == ["Studio.m:Studio.run:with: -> Kiln.m:UIView.glaze"]


def test_a_message_to_id_is_uncertain_unless_every_object_answers_it():
    files = program("[thing fire:1]; [thing isKindOfClass:nil];")
    assert calls(files) == []
    assert uncertain_calls(files) == ["Studio.m:Studio.run:with: -> Kiln.m:Kiln.fire:"]


def test_a_selector_refers_to_its_method():
    assert "Studio.m:Studio.run:with: -> Kiln.m:Kiln.fire:" in edges(program("@selector(fire:);"), Predicate.REFERENCES)


def test_a_header_with_an_interface_is_read_as_objective_c():
    found = symbols("Kiln.h", KILN["Kiln.h"])
    assert list(found) == [
        *(
            "macro:UIView",
            "enum:Cone",
            "const:ConeLow",
            "const:ConeHigh",
            "protocol:Kiln",
            "fn:Kiln.cool",
            "class:Kiln",
        ),
        *("property:Kiln.spare", "fn:Kiln.shared", "fn:Kiln.fire:hold:", "fn:UIView.glaze"),
    ]
    assert (found["class:Kiln"].signature, found["class:Kiln"].doc) == (
        "@interface Kiln : NSObject <Kiln>",
        "Bakes clay.",
    )
    assert read("Kiln.h", KILN["Kiln.h"])[1].problems == []


def test_the_methods_of_a_test_case_are_tests():
    found = symbols("a.m", "@implementation KilnTests\n- (void)testFires {}\n- (void)setUp {}\n@end")
    assert [symbol.name for symbol in found.values() if symbol.is_test] == ["testFires"]


def test_weak_copies_of_self_and_outlets_have_types():
    text = """
        @interface Door : NSObject
        @property (weak) IBOutlet Door *next;
        @end
        @implementation Door
        - (void)open {}
        - (void)shut {}
        - (void)swing {
            __weak __typeof__(self) weakSelf = self;
            typeof(self) strongSelf = weakSelf;
            [strongSelf open];
            [_next shut];
        }
        @end
    """
    assert calls({"a.m": text}) == ["a.m:Door.swing -> a.m:Door.open", "a.m:Door.swing -> a.m:Door.shut"]


def test_a_header_with_only_an_enum_is_objective_c():
    assert "enum:Level" in symbols("a.h", "typedef NS_ENUM(int, Level) {\n  Low,\n  High\n};")
