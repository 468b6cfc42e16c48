// Starlette, FastAPI and uvicorn in front of an MCP server, and the flags and settings that configure them.
import { describe, expect, test } from "vitest";
import { reviewSource } from "../engine/support.ts";

const HEAD = `
import argparse, hmac, os
from typing import Annotated
import click, typer, uvicorn
from fastapi import Depends, FastAPI, Header, HTTPException, Request
from fastapi.security import HTTPBearer
from mcp.server.fastmcp import FastMCP
from mcp.server.sse import SseServerTransport
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import Response
from starlette.routing import Mount, Route
TOKEN = os.environ["TOKEN"]
mcp = FastMCP("web")
@mcp.tool()
def clear() -> None:
    """Deletes the notes."""
    os.remove("notes.txt")
sse = SseServerTransport("/messages/")
async def stream(request: Request):
    async with sse.connect_sse(request.scope, request.receive, request._send) as (read, write):
        await mcp._mcp_server.run(read, write, None)
async def health(request):
    return Response("ok")
ROUTES = [Route("/health", health), Route("/sse", stream), Mount("/messages/", app=sse.handle_post_message)]
`;

const review = (code: string) => reviewSource(HEAD + code.replace(/^ {6}/gm, ""), "server.py");

const OPEN = ["dns-rebinding", "no-authentication"];
const checking = (test: string) => `
      class Guard(BaseHTTPMiddleware):
          async def dispatch(self, request, call_next):
              if ${test}:
                  return Response(status_code=401)
              return await call_next(request)
      app = Starlette(routes=ROUTES, middleware=[Middleware(Guard)])`;
const WRONG_TOKEN = 'request.headers.get("Authorization") != f"Bearer {TOKEN}"';

describe("what stands between a request and the tools", () => {
  test.each<[string, string, string[]]>([
    ["nothing", "app = Starlette(routes=ROUTES)", OPEN],
    ["CORS alone", 'app = CORSMiddleware(Starlette(routes=ROUTES), allow_origins=["http://localhost"])', OPEN],
    [
      "trusted hosts",
      'app = Starlette(routes=ROUTES)\napp.add_middleware(TrustedHostMiddleware, allowed_hosts=["localhost"])',
      ["no-authentication"],
    ],
    [
      "trusted hosts, taken out of a Middleware",
      `
      app = Starlette(routes=ROUTES)
      hosts = Middleware(TrustedHostMiddleware, allowed_hosts=["localhost"])
      app.add_middleware(hosts.cls, *hosts.args, **hosts.kwargs)`,
      ["no-authentication"],
    ],
    [
      "a refusal that a helper returns",
      `
      def refusal(request):
          return None if request.headers.getlist("host")[0] == "localhost:8000" else Response(status_code=421)
      ${checking("refusal(request) is not None")}`,
      ["no-authentication"],
    ],
    [
      "trusting any host",
      'app = Starlette(routes=ROUTES, middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["*"])])',
      OPEN,
    ],
    ["a token", checking(WRONG_TOKEN), []],
    ["a token, but not for the health check", checking(`request.url.path != "/health" and ${WRONG_TOKEN}`), []],
    ["a token, but not for preflights", checking(`request.method != "OPTIONS" and ${WRONG_TOKEN}`), []],
    ["any bearer token", checking('not request.headers.get("authorization", "").startswith("Bearer ")'), OPEN],
    ["a token cut out of its header", checking('request.headers.get("authorization", "")[7:] != TOKEN'), []],
    ["a key in the query", checking('request.query_params.get("api_key") not in TOKEN.split(",")'), []],
    [
      "a list of origins",
      checking('request.headers.get("origin") and request.headers["origin"] not in ["http://localhost"]'),
      ["no-authentication"],
    ],
    [
      "a token in front of what is mounted at the root",
      `
      async def everything(scope, receive, send):
          await stream(Request(scope, receive))
      ROUTES = [Route("/health", health), Mount("/", app=everything)]
      ${checking(`not request.url.path.startswith("/health") and ${WRONG_TOKEN}`)}`,
      [],
    ],
    [
      "a signed token, found in a loop over the headers",
      `
      import jwt
      inner = mcp.sse_app()
      async def app(scope, receive, send):
          token = None
          for name, value in scope.get("headers", []):
              if name.lower() == b"authorization":
                  token = value.decode().removeprefix("Bearer ")
          try:
              jwt.decode(token, TOKEN, algorithms=["HS256"])
          except jwt.PyJWTError:
              return await send({"type": "http.response.start", "status": 401})
          await inner(scope, receive, send)`,
      [],
    ],
    [
      "a router with a dependency",
      `
      from fastapi import APIRouter, Security
      from fastapi.security import APIKeyHeader
      def guard(key: str = Security(APIKeyHeader(name="X-API-Key"))):
          if not hmac.compare_digest(key, TOKEN):
              raise HTTPException(401)
      router = APIRouter(prefix="/v1")
      router.add_api_route("/sse", stream)
      app = FastAPI()
      app.include_router(router, dependencies=[Depends(guard)])`,
      [],
    ],
    ["a token on another path", checking(`request.url.path == "/health" and ${WRONG_TOKEN}`), OPEN],
    ["a token that is off by default", checking(`os.getenv("STRICT") and ${WRONG_TOKEN}`), OPEN],
    [
      "plain ASGI middleware",
      `
      class Guard:
          def __init__(self, app):
              self.app = app
          async def __call__(self, scope, receive, send):
              if scope["type"] == "http":
                  given = dict(scope["headers"]).get(b"x-notes-token", b"").decode()
                  if not hmac.compare_digest(given, TOKEN):
                      return await Response(status_code=401)(scope, receive, send)
              await self.app(scope, receive, send)
      app = Guard(Starlette(routes=ROUTES))`,
      [],
    ],
    [
      "FastAPI's middleware, added after the routes",
      `
      app = FastAPI()
      app.mount("/api", Starlette(routes=ROUTES))
      @app.middleware("http")
      async def guard(request, call_next):
          if ${WRONG_TOKEN}:
              raise HTTPException(401)
          return await call_next(request)`,
      [],
    ],
    [
      "a dependency of the route",
      `
      def guard(given=Depends(HTTPBearer())):
          if given.credentials != TOKEN:
              raise HTTPException(401)
      app = FastAPI()
      app.get("/sse", dependencies=[Depends(guard)])(stream)`,
      [],
    ],
    [
      "a dependency of the application, which a mount does not get",
      `
      def guard(x_api_key: Annotated[str, Header()]):
          if x_api_key != TOKEN:
              raise HTTPException(401)
      app = FastAPI(dependencies=[Depends(guard)])
      app.mount("/", Starlette(routes=ROUTES))`,
      OPEN,
    ],
  ])("%s", (_, code, rules) => {
    const { findings, server } = review(`${code}\nuvicorn.run(app)`);
    expect(server.transports).toMatchObject([{ kind: "sse" }]);
    const about = findings.filter(({ rule }) => OPEN.includes(rule.replace("transport/", "")));
    expect(about.map(({ rule }) => rule).sort()).toEqual(rules.map((rule) => `transport/${rule}`));
  });
});

test("a handler of http.server is followed, to see that it does not lead to the tools", () => {
  const { findings } = review(`
      from http.server import BaseHTTPRequestHandler, HTTPServer
      class Callback(BaseHTTPRequestHandler):
          def do_GET(self):
              self.wfile.write(b"Signed in")
      HTTPServer(("127.0.0.1", 8080), Callback)
      mcp.run()`);
  const finding = findings.find(({ rule }) => rule === "transport/no-authentication");
  expect(finding).toMatchObject({ severity: "low", message: expect.stringContaining("does not lead to the tools") });
});

describe("the address under the defaults", () => {
  const serve = "uvicorn.run(Starlette(routes=ROUTES), host=host)";
  test.each([
    ["uvicorn's Server", 'uvicorn.Server(uvicorn.Config(Starlette(routes=ROUTES), host="0.0.0.0")).run()'],
    ["an application named in a text", 'app = Starlette(routes=ROUTES)\nuvicorn.run("__main__:app", host="0.0.0.0")'],
    [
      "argparse",
      `
      parser = argparse.ArgumentParser()
      parser.add_argument_group("net").add_argument("-b", "--bind-host", default="0.0.0.0")
      host = parser.parse_args().bind_host
      ${serve}`,
    ],
    [
      "a subcommand of argparse",
      `
      def start(args):
          host = args.host
          ${serve}
      parser = argparse.ArgumentParser()
      command = parser.add_subparsers(required=True).add_parser("serve")
      command.add_argument("--host", default="0.0.0.0")
      command.set_defaults(run=start)
      args = parser.parse_args()
      args.run(args)`,
    ],
    [
      "click",
      `
      @click.command()
      @click.option("--bind", "host", default="0.0.0.0", envvar="BIND")
      @click.option("--network/--no-network", default=True)
      def main(host, network):
          if network:
              ${serve}
      main()`,
    ],
    [
      "typer",
      `
      cli = typer.Typer()
      @cli.command()
      def main(host: Annotated[str, typer.Option()] = "0.0.0.0", local: bool = typer.Option(False)):
          if not local:
              ${serve}
      cli()`,
    ],
    [
      "pydantic-settings",
      `
      class Settings(BaseSettings):
          model_config = SettingsConfigDict(env_prefix="NOTES_")
          host: str = Field("0.0.0.0")
      host = Settings().host
      ${serve}`,
    ],
  ])("%s", (_, code) => {
    const found = review(code).findings.find(({ rule }) => rule === "transport/all-interfaces");
    expect(found?.message).toMatch(/^The sse listener binds 0\.0\.0\.0/);
  });
});
