def test_next_handlers_and_actions(recon):
    files = {
        "app/api/a/[id]/route.ts": "export async function GET() {}\nconst h = 1\nexport { h as DELETE }",
        "app/api/auth/[...all]/route.ts": "export const { GET, POST } = handlers",
        "pages/api/any.ts": "export default (req, res) => fetch(url, { method: 'POST' })",
        "pages/api/guard.ts": "export default function (req) { if (req.method !== 'PUT') return }",
        "pages/api/switch.js": "module.exports = ({ method }) => { switch (method) { case 'GET': } }",
        "pages/api/_helper.ts": "export const x = 1",
        "app/actions.ts": "'use server'\nexport async function save() {}\nasync function hidden() {}",
        "app/form.tsx": "function Form() { async function send() { 'use server'; } }",
    }
    found = recon(files, "next")
    assert found.names("api") == [
        "ANY /api/any",
        "DELETE /api/a/:id",
        "GET /api/a/:id",
        "GET /api/auth/:all*",
        "GET /api/switch",
        "POST /api/auth/:all*",
        "PUT /api/guard",
    ]
    assert found.names("server_actions") == ["save", "send"]


def test_express_mounts_through_modules_loops_and_factories(recon):
    files = {
        "app.js": """
            const express = require("express"), axios = require("axios")
            const app = express()
            app.use(process.env.BASE || "/api", auth, require("./routes"))
            require("./health")(app)
            app.get("port"); axios.get("/decoy", options); cache.get("/decoy", load)
            app.get("*", notFound)""",
        "health.js": "module.exports = (web) => { web.all('/health', ok) }",
        "routes/index.js": """
            const { Router } = require("express")
            const { orders } = require("./orders")
            const router = Router()
            const parts = [{ at: "/users", routes: require("./users") },
              { at: "/orders", routes: orders(db) }]
            parts.forEach((part) => { router.use(part.at, part.routes) })
            module.exports = router""",
        "routes/users.js": """const router = module.exports = require("express").Router()
            router.route("/:id")
              .get(auth, show)
              .patch(edit)""",
        "routes/orders.js": """const express = require("express")
            exports.orders = (db) => { const r = express.Router(); r.post("/", make); return r }""",
    }
    found = recon(files, "express")
    assert [(item.name, item.file, item.line) for item in found.items] == [
        ("ANY /health", "health.js", 1),
        ("GET /api/users/:id", "routes/users.js", 3),
        ("PATCH /api/users/:id", "routes/users.js", 4),
        ("POST /api/orders", "routes/orders.js", 2),
    ]


def test_express_routers_in_classes_and_workspaces(recon):
    files = {
        "libs/users/package.json": {"name": "@shop/users"},
        "libs/users/src/index.ts": "export * from './routes.js'",
        "libs/users/src/routes.ts": """import { Router } from "express"
            export class Users { path = "/users"; router = Router()
              constructor() { this.router.get(`${this.path}/:id`, this.show) } }""",
        "main.ts": """import express from "express"; import { Users } from "@shop/users"
            let app; app = express(); app.use(["/v1", "/v2"], new Users().router)""",
    }
    assert recon(files, "express").names("api") == ["GET /v1/users/:id", "GET /v2/users/:id"]


def test_fastify_plugins_and_autoload(recon):
    files = {
        "src/app.ts": """
            import autoload from "@fastify/autoload"
            import { orders } from "./orders"
            export default async function (server) {
              await server.register(autoload, { dir: join(__dirname, "routes"), options: { prefix: "/api" } })
              server.register(async (v1) => { v1.register(orders, { prefix: "/orders" }) }, { prefix: "/v1" })
              server.register(import("./late"), { prefix: "/late" })
            }""",
        "src/orders.ts": "export const orders = (f) => f.route({ method: ['GET', 'PUT'], url: '/:id' })",
        "src/late.ts": "export default async (f) => { f.get<{ Reply: string }>('/', h) }",
        "src/routes/tasks/list.ts": "export default async (f) => { f.delete('/:id', { schema }, h) }",
    }
    expected = ["DELETE /api/tasks/:id", "GET /late", "GET /v1/orders/:id", "PUT /v1/orders/:id"]
    assert recon(files, "fastify").names("api") == expected


def test_hono_chains_behind_a_next_file(recon):
    files = {
        "app/api/[[...route]]/route.ts": """
            import { Hono } from "hono"; import { handle } from "hono/vercel"; import books from "./books"
            const app = new Hono().basePath("/api")
            const routes = app.route("/books", books).on(["PUT"], "/ping", (c) => c.get("user"))
            export const GET = handle(app)""",
        "app/api/[[...route]]/books.ts": """import { Hono } from "hono"
            export default new Hono<Env>().get("/:id", show).delete(remove).post("/", check, add)""",
    }
    expected = ["DELETE /api/books/:id", "GET /api/books/:id", "POST /api/books", "PUT /api/ping"]
    assert recon(files, "hono", "next").names("api") == expected


def test_openapi_routes_on_a_router_that_is_handed_on(recon):
    files = {
        "a.ts": """import { createRoute } from "@hono/zod-openapi"
            const one = createRoute({ method: "get", path: "/{id}" })
            const addOne = (target) => target.openapi(one, show)
            export function addAll(someApi) { addOne(someApi) }""",
        "b.ts": """import { OpenAPIHono } from "@hono/zod-openapi"; import { addAll } from "./a"
            const make = () => new OpenAPIHono()
            const app = make(), poolsApi = make()
            addAll(poolsApi); app.route("/pools", poolsApi)""",
    }
    assert recon(files, "hono").names("api") == ["GET /pools/:id"]


def test_koa_elysia_and_nest(recon):
    files = {
        "koa.js": "import Router from '@koa/router'; const r = new Router({ prefix: '/k' }); r.get('/a', h)",
        "elysia.ts": "import { Elysia } from 'elysia'; new Elysia().group('/e', (g) => g.post('/a', h))",
        "main.ts": "app.setGlobalPrefix('api')",
        "cats.ts": "@Controller('cats') export class Cats { @Get(':id') one() {} @Post() add(@Body() b) {} }",
    }
    found = recon(files, "koa", "@nestjs/common")
    assert found.names("api") == ["GET /api/cats/:id", "GET /k/a", "POST /api/cats", "POST /e/a"]


def test_what_cannot_be_known_is_said(recon):
    source = """import express, { Router } from "express"
        const app = express(), admin = Router()
        app.use(process.env.PREFIX, admin)
        app.get(pathFor(user), show)
        admin.get("/stats", show)"""
    found = recon({"app.js": source}, "express")
    assert found.names("api") == ["GET /stats"]
    assert [note.partition(": ")[0] for note in found.skipped] == ["app.js:3", "app.js:4"]
