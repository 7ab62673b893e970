from tests.support.calls import calls
from tests.support.wiring import references, routes, runs

LAMPS = """
    @Controller
    @RequestMapping(Lamps.BASE + "/lamps")
    class LampController {
      @RequestMapping(value = {"/{id}", "/by/{id}"}, method = RequestMethod.POST)
      String dim() { return "redirect:/"; }
      @GetMapping
      String list(Model model, Room room) {
        model.addAttribute("room", room);
        return "lamps/list";
      }
    }
    class Lamps { static final String BASE = "/v1"; }
    class Room { private Lamp[] lamps; Lamp[] getLamps() { return lamps; } }
    class Lamp { boolean isLit() { return true; } }
    class Fan { boolean isLit() { return true; } }
"""


def test_a_mapping_joins_that_of_its_class():
    kotlin = '@RequestMapping("/fans")\nclass Fans {\n  @PutMapping("/{id}")\n  fun spin() {}\n}'
    jakarta = '@Path("/fuses") class Fuses {\n@GET @Path("{id}") void show() {}\n}'
    assert routes({"A.java": LAMPS, "B.kt": kotlin, "C.java": jakarta}) == [
        "GET /fuses/{id} -> C.java:Fuses.show",
        "GET /v1/lamps -> A.java:LampController.list",
        "POST /v1/lamps/by/{id} -> A.java:LampController.dim",
        "POST /v1/lamps/{id} -> A.java:LampController.dim",
        "PUT /fans/{id} -> B.kt:Fans.spin",
    ]


def test_mock_requests_and_other_services_reach_a_controller():
    clients = """
        class ApiTest {
          @Test void dims() { mvc.perform(post("/v1/lamps/{id}", 3)); }
          @Test void lists() { web.get().uri("/v1/lamps").exchange(); }
        }
        @FeignClient(name = "lamps", path = "/v1") interface LampClient { @GetMapping("/lamps") String all(); }
    """
    assert [edge for edge in runs({"A.java": LAMPS, "web/B.java": clients}) if "LampController." in edge] == [
        "web/B.java:ApiTest.dims -> A.java:LampController.dim",
        "web/B.java:ApiTest.lists -> A.java:LampController.list",
        "web/B.java:LampClient.all -> A.java:LampController.list",
    ]


def test_thymeleaf_calls_the_getters_of_the_model():
    page = """
        <li th:each="one : ${room.lamps}" th:text="${one.lit}">
        <form th:action="@{/v1/lamps/{id}(id=1)}" method="post">
    """
    files = {"A.java": LAMPS, "templates/lamps/list.html": page}
    assert runs(files) == ["A.java:LampController.list -> templates/lamps/list.html"]
    assert [edge.partition(":")[2] for edge in references(files, "list.html")] == [
        "Lamp.isLit",
        "LampController.dim",
        "Room.getLamps",
    ]


def test_spring_reads_keys_publishes_events_and_gets_rows_from_repositories():
    code = """
        class Sold {}
        class Lamp { void dim() {} }
        interface Lamps extends JpaRepository<Lamp, Long> {}
        class Shop {
          @Value("${shop.max-size:3}") int size;
          void sell(ApplicationEventPublisher events) { events.publishEvent(new Sold()); }
          @EventListener void count(Sold event) {}
          void close(Lamps lamps) { lamps.findById(1L).orElseThrow().dim(); }
        }
    """
    files = {"A.java": code, "application.yml": "shop:\n  maxSize: 3"}
    assert runs(files) == ["A.java:Shop.sell -> A.java:Shop.count"]
    assert "A.java:Shop.size -> application.yml:shop.maxSize" in references(files)
    assert "A.java:Shop.close -> A.java:Lamp.dim" in calls(files)


def test_aspnet_routes_by_attribute_by_call_and_by_page():
    code = """
        app.MapGroup("v2").MapGet("ping", () => 1);
        [ApiController, Route("v1/[controller]")]
        public class LampsController {
            [HttpPost("{id:int}")]
            public void Dim(int id) {}
            [HttpGet]
            [Route("[action]")]
            public void Mine() {}
            [HttpGet("/health")]
            public void Health() {}
        }
    """
    test = 'class ApiTests { [Fact] async Task Dims() { await client.PostAsync($"/V1/Lamps/{3}", null); } }'
    files = {"A.cs": code, "Pages/Fans/Index.cshtml.cs": "class IndexModel { void OnGet() {} }", "ApiTests.cs": test}
    assert routes(files) == [
        "GET /fans/ -> Pages/Fans/Index.cshtml.cs:IndexModel.OnGet",
        "GET /fans/index -> Pages/Fans/Index.cshtml.cs:IndexModel.OnGet",
        "GET /health -> A.cs:LampsController.Health",
        "GET /v1/lamps/mine -> A.cs:LampsController.Mine",
        "GET /v2/ping -> A.cs:MapGet ping",
        "POST /v1/lamps/{id} -> A.cs:LampsController.Dim",
    ]
    assert runs(files)[-1] == "ApiTests.cs:ApiTests.Dims -> A.cs:LampsController.Dim"


def test_an_inherited_mapping_lies_under_the_prefix_of_each_heir():
    files = {
        "Crud.java": 'abstract class Crud { @GetMapping("/{id}") void one() {} }',
        "Api.java": 'interface Api { @PostMapping("/spin") void spin(); }',
        "Lamps.java": '@RequestMapping("/lamps") class Lamps extends Crud {}',
        "Fans.java": '@RequestMapping("/fans") class Fans extends Crud implements Api {}',
    }
    assert [route.split()[1] for route in routes(files)] == ["/fans/{id}", "/lamps/{id}", "/fans/spin"]


def test_a_conventional_path_has_its_area_and_the_name_that_an_action_gives_itself():
    controller = '[Area("Admin")] class LampsController { [HttpPost, ActionName("Dim")] void Confirmed() {} }'
    assert routes({"A.cs": controller}) == ["POST /admin/lamps/dim/{id} -> A.cs:LampsController.Confirmed"]


def test_a_kotlin_class_keeps_its_annotations_whatever_follows_it():
    classes = "".join(
        f'@RestController\n@RequestMapping("/{name[0]}")\nclass {name} {{\n  @GetMapping fun all() = 1\n}}\n\n'
        for name in ("A", "B(val a: A)", "C(val a: A) : Base()")
    )
    assert routes({"A.kt": classes + "val last = 1\n"}) == [f"GET /{name} -> A.kt:{name}.all" for name in "ABC"]
