from muniment.shared.links import Predicate
from tests.support.calls import edges
from tests.support.wiring import references, routes, runs

MODULE = {"go.mod": "module shop"}


def test_a_group_prefixes_its_routes_also_in_the_function_that_it_is_handed_to():
    code = """
        package shop
        import "github.com/gin-gonic/gin"
        const version = "/v1"
        type handlers struct{}
        func (h *handlers) dim(c *gin.Context) {}
        func list(c *gin.Context) {}
        func logged(c *gin.Context) {}
        func lamps(public *gin.RouterGroup, private *gin.RouterGroup) {
            h := &handlers{}
            public.GET("", list)
            private.POST(":id", h.dim)
        }
        func router() {
            r := gin.New()
            r.Use(logged)
            v1 := r.Group(version)
            lamps(v1.Group("/lamps"), v1.Group("/admin"))
        }
    """
    test = """
        package shop
        func TestDim(t *testing.T) { httptest.NewRequest(http.MethodPost, fmt.Sprintf("/v1/admin/%d", 3), nil) }
    """
    files = MODULE | {"a.go": code, "a_test.go": test}
    assert routes(files) == ["GET /v1/lamps -> a.go:list", "POST /v1/admin/{id} -> a.go:handlers.dim"]
    assert runs(files) == ["a_test.go:TestDim -> a.go:handlers.dim", "a_test.go:TestDim -> a.go:logged"]


def test_chi_the_standard_router_and_gorilla():
    code = """
        package shop
        import ("net/http"; "github.com/go-chi/chi/v5"; "github.com/gorilla/mux")
        func show() {}
        func spin() {}
        func ping() {}
        func old() {}
        func logged(next http.Handler) http.Handler { return next }
        func fans() http.Handler {
            r := chi.NewRouter()
            r.Put("/{id}", spin)
            return r
        }
        func router() {
            r := chi.NewRouter()
            r.Route("/lamps", func(r chi.Router) { r.Get("/{id}", show) })
            r.Mount("/fans", fans())
            http.Handle("GET /ping/{$}", logged(http.HandlerFunc(ping)))
            mux.NewRouter().PathPrefix("/v0").Subrouter().HandleFunc("/old", old).Methods("PUT")
        }
    """
    assert routes(MODULE | {"a.go": code}) == [
        "GET /lamps/{id} -> a.go:show",
        "GET /ping/ -> a.go:ping",
        "PUT /fans/{id} -> a.go:spin",
        "PUT /v0/old -> a.go:old",
    ]


def test_a_go_template_reads_what_its_dot_stands_for():
    code = """
        package shop
        type Lamp struct{}
        func (l Lamp) Label() string { return "" }
        type Fan struct{}
        func (f Fan) Label() string { return "" }
        func page(c *gin.Context, lamps []Lamp) { c.HTML(200, "page.tmpl", gin.H{"lamps": lamps}) }
    """
    files = MODULE | {"a.go": code, "page.tmpl": "{{ range .lamps }}{{ .Label }}{{ end }}"}
    assert runs(files) == ["a.go:page -> page.tmpl"]
    assert references(files, "page.tmpl") == ["page.tmpl -> a.go:Lamp.Label"]
    assert edges(files, Predicate.REFERENCES_UNCERTAIN) == []


def test_axum_nests_routers():
    code = """
        use axum::{routing::get, Router};
        async fn list() {}
        async fn add() {}
        async fn spin() {}
        fn lamps() -> Router { Router::new().route("/", get(list).post(add)) }
        fn app() -> Router {
            let fans = Router::new().route("/{id}", get(spin));
            Router::new().nest("/lamps", lamps()).nest("/fans", fans)
        }
        #[post("/fuses")]
        async fn fuse() {}
    """
    assert routes({"Cargo.toml": '[package]\nname = "shop"', "src/main.rs": code}) == [
        "GET /fans/{id} -> src/main.rs:spin",
        "GET /lamps/ -> src/main.rs:list",
        "POST /fuses -> src/main.rs:fuse",
        "POST /lamps/ -> src/main.rs:add",
    ]


def test_a_path_may_be_joined_from_its_parts():
    source = 'package a\nconst top = "/admin"\nfunc in() {}\nfunc f(e *Echo) { e.GET(path.Join(top, "login"), in) }'
    assert routes({"a.go": source}) == ["GET /admin/login -> a.go:in"]
