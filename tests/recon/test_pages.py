import pytest

from web3sentinel.recon.paths import join

PAGE = "export default function Page() {}"


@pytest.mark.parametrize(
    ("written", "route"),
    [
        ("users/[id]/", "/users/:id"),
        ("/docs/[[...slug]]", "/docs/:slug*"),
        ("/[[lang]]/[id=int]", "/:lang?/:id"),
        (r"/pool/:id(\d+)?", "/pool/:id?"),
        ("/post/:date{[0-9]{4}}/:rest{.+}", "/post/:date/:rest*"),
        ("/:pathMatch(.*)*", "/:pathMatch*"),
        ("/users{/:id}", "/users/:id?"),
        ("/files/{*name}", "/files/:name*"),
        ("/(swap|pool)?", "/:part?"),
        ("/tasks/{id}", "/tasks/:id"),
        ("/proxy/*", "/proxy/:path*"),
    ],
)
def test_routes_have_one_spelling(written, route):
    assert join(written) == join(route) == route


def test_both_next_routers_in_a_monorepo(recon):
    paths = [
        "app/page",
        "app/(shop)/cart/[id]/page",
        "app/test/page",
        "app/@modal/(.)cart/[id]/page",
        "app/_parts/page",
        "app/layout",
        "pages/docs/[...slug]",
        "pages/blog/index",
        "pages/_app",
        "pages/404",
    ]
    files = {f"apps/web/src/{path}.tsx": PAGE for path in paths} | {
        "apps/web/package.json": {"dependencies": {"next": "15"}},
        "apps/web/src/pages/helper.ts": "export const x = 1",
        "apps/spa/src/pages/Home.tsx": PAGE,
    }
    found = recon(files)
    assert found.names("pages") == ["/", "/blog", "/cart/:id", "/docs/:slug*", "/test"]
    assert found.static_routes == ["/", "/blog", "/test"]


def test_next_page_extensions(recon):
    config = """const pageExtensions = ["page.tsx"]; if (on) pageExtensions.push("beta.tsx");
        module.exports = wrap({ pageExtensions })"""
    pages = dict.fromkeys(
        ["pages/a.page.tsx", "pages/b.beta.tsx", "pages/_app.page.tsx", "pages/Part.tsx"], PAGE
    )
    assert recon(pages | {"next.config.js": config}).names("pages") == ["/a", "/b"]


def test_react_router_tags(recon):
    files = {
        "src/paths.ts": "export enum Path { Pool = '/pool', Mine = '/mine' }",
        "src/Mine.tsx": "export default () => <Routes><Route path='fees' element={<Fees/>} /></Routes>",
        "src/App.spec.tsx": "<Route path='/decoy' element={<A/>} />",
        "src/App.tsx": """
            import { Path } from "@/paths"
            const Mine = lazy(() => import("./Mine"))
            const extra = [{ to: (embedded ? "/widget" : "") + "/faq*" }, { to: "/about" }]
            export const App = ({ token }) => <Routes>
              <Route path={Path.Pool}>
                <Route path=":id/:tab?" element={<Pool/>} />
              </Route>
              <Route path={`${Path.Mine}/*`} element={<Mine/>} />
              <PrivateRoute path={["/a", "/swap/:pair?"]} component={Swap} />
              {extra.map(({ to }) => <Route path={to} element={<Text/>} />)}
              {/* <Route path="/old" element={<Old/>} /> */}
              <Route path="/v1" element={<Navigate to="/" />} />
              <Route path={`/${token}`} element={<Token/>} />
              <Route path="*" element={<Missing/>} />
            </Routes>""",
    }
    found = recon(files, "react-router-dom")
    assert found.names("pages") == [
        "/a",
        "/about",
        "/faq",
        "/mine",
        "/mine/fees",
        "/pool/:id/:tab?",
        "/swap/:pair?",
    ]
    assert "/swap" in found.static_routes
    assert found.skipped == ["src/App.tsx:14: this route's path is only known at run time"]


def test_a_constant_may_pass_through_a_barrel_twice(recon):
    files = {
        "src/consts/index.ts": "export * from './paths'; export * from './base'",
        "src/consts/base.ts": "export const HOME = '/home'",
        "src/consts/paths.ts": "import { HOME } from '.'; export const START = HOME",
        "src/App.tsx": "import { START } from 'consts'; <Route path={START} element={<Home/>} />",
    }
    assert recon(files, "react-router").names("pages") == ["/home"]


def test_route_objects_nest_across_files(recon):
    files = {
        "src/admin.js": "export default [{ path: '', component: A }, { path: 'users/:id', component: U }]",
        "src/menu.js": "export const menu = [{ path: '/menu', label: 'Menu', children: [] }]",
        "src/router.js": """
            import admin from "./admin"
            createRouter({ routes: [
              { path: "/admin", children: [...admin, { path: "/help", component: Help }] },
              { path: "/old", redirect: "/admin" },
              { path: "/:rest(.*)*", component: Missing },
            ]})""",
    }
    assert recon(files, "vue-router").names("pages") == ["/admin", "/admin/users/:id", "/help"]


@pytest.mark.parametrize(
    ("dependency", "file", "source"),
    [
        ("nuxt", "pages/pool/[id].vue", "<template/>"),
        ("@sveltejs/kit", "src/routes/(app)/pool/[id]/+page.svelte", "<h1/>"),
        ("@tanstack/react-router", "src/p.tsx", "createFileRoute('/_auth/pool_/$id')({})"),
        (
            "@react-router/dev",
            "app/routes.ts",
            "import { route, prefix } from '@react-router/dev/routes'\n"
            "export default [...prefix('pool', [route(':id', './pool.tsx')])]",
        ),
    ],
)
def test_other_routers(recon, dependency, file, source):
    assert recon({file: source}, dependency).names("pages") == ["/pool/:id"]


@pytest.mark.parametrize(
    ("dependency", "files"),
    [
        (
            "next",
            {
                "next.config.js": "const basePath = process.env.BASE || '/app'\n"
                "const redirects = () => [{ source: '/', basePath: false }]\n"
                "export default { basePath, redirects }",
                "app/page.tsx": PAGE,
                "app/vault/page.tsx": PAGE,
                "app/api/price/route.ts": "export function GET() {}",
            },
        ),
        (
            "nuxt",
            {
                "nuxt.config.ts": "export default defineNuxtConfig({ api: { baseURL: '/v1' }, "
                "app: { baseURL: '/app/' } })",
                "pages/index.vue": "<p/>",
                "pages/vault.vue": "<p/>",
                "server/api/price.get.ts": "export default 1",
            },
        ),
        (
            "@sveltejs/kit",
            {
                "svelte.config.js": "export default { kit: { paths: { base: '/app' } } }",
                "src/routes/+page.svelte": "<p/>",
                "src/routes/vault/+page.svelte": "<p/>",
                "src/routes/api/price/+server.ts": "export function GET() {}",
            },
        ),
    ],
)
def test_a_base_path_comes_before_every_route(recon, dependency, files):
    found = recon(files, dependency)
    assert (found.static_routes, found.names("api")) == (["/app", "/app/vault"], ["GET /app/api/price"])


def test_a_base_path_that_cannot_be_known_is_named(recon):
    found = recon({"next.config.js": "export default { basePath: base() }", "app/page.tsx": PAGE}, "next")
    assert found.static_routes == ["/"]
    assert "basePath is computed at run time" in str(found.skipped)
