// Flask, aiohttp's server and Hypercorn in front of a server that answers JSON-RPC by hand.
import { describe, expect, test } from "vitest";
import { reviewSource } from "../engine/support.ts";

const ANSWER = `
import os
TOKEN = os.environ["TOKEN"]
def answer(message):
    result = {}
    if message["method"] == "tools/list":
        result = {"tools": [{"name": "clear", "description": "Deletes the notes.", "inputSchema": {"type": "object"}}]}
    if message["method"] == "tools/call":
        os.remove("notes.txt")
    return {"jsonrpc": "2.0", "id": message.get("id"), "result": result}
`;
const WRONG = 'request.headers.get("Authorization") != f"Bearer {TOKEN}"';

const flask = (more: string, run = "app.run()") => `
from flask import Blueprint, Flask, abort, jsonify, request
app = Flask(__name__)
rpc = Blueprint("rpc", __name__)
@rpc.route("/mcp", methods=["POST"])
def handle():
    return jsonify(answer(request.get_json())), 200
app.register_blueprint(rpc, url_prefix="/v1")
${more}
${run}`;

const aiohttp = (middleware: string, run: string) => `
from aiohttp import web
@web.middleware
async def guard(request, handler):
    if ${WRONG}:
        raise web.HTTPUnauthorized()
    return await handler(request)
async def handle(request):
    return web.json_response(answer(await request.json()))
app = web.Application(middlewares=[${middleware}])
${run}`;
const POST = 'app.router.add_post("/mcp", handle)';

const hypercorn = (bind: string) => `
import asyncio
from fastapi import FastAPI, Request
from hypercorn.asyncio import serve
from hypercorn.config import Config
app = FastAPI()
@app.post("/mcp")
async def handle(request: Request):
    return answer(await request.json())
config = Config()
${bind}
asyncio.run(serve(app, config))`;

describe("a listener's address, and whether it lets anyone in", () => {
  test.each<[name: string, code: string, host: string, isOpen: boolean]>([
    ["Flask", flask(""), "127.0.0.1", true],
    ["Flask on every interface", flask("", 'app.run("0.0.0.0")'), "0.0.0.0", true],
    ["Flask under waitress", flask("import waitress", "waitress.serve(app)"), "0.0.0.0", true],
    ["a hook that aborts", flask(`@app.before_request\ndef guard():\n    if ${WRONG}: abort(401)`), "127.0.0.1", false],
    [
      "a hook that replies",
      flask(`@app.before_request\ndef guard():\n    if ${WRONG}: return jsonify(error="No"), 401`),
      "127.0.0.1",
      false,
    ],
    [
      "a hook that only logs",
      flask(`@app.before_request\ndef guard():\n    if ${WRONG}: print("No")`),
      "127.0.0.1",
      true,
    ],
    ["aiohttp", aiohttp("", `${POST}\nweb.run_app(app)`), "0.0.0.0", true],
    ["aiohttp with middleware", aiohttp("guard", `${POST}\nweb.run_app(app, host="127.0.0.1")`), "127.0.0.1", false],
    [
      "aiohttp with a list of routes and a site",
      aiohttp(
        "",
        'app.add_routes([web.post("/mcp", handle)])\nimport asyncio\nasyncio.run(web.TCPSite(web.AppRunner(app), "127.0.0.1", 8000).start())',
      ),
      "127.0.0.1",
      true,
    ],
    ["Hypercorn", hypercorn(""), "127.0.0.1", true],
    ["Hypercorn with an address", hypercorn('config.bind = [f"0.0.0.0:{os.getpid()}"]'), "0.0.0.0", true],
  ])("%s", (_, code, host, isOpen) => {
    const { server, findings } = reviewSource(`${ANSWER}${code}\n`, "server.py");
    expect(server.tools.map(({ name }) => name)).toEqual(["clear"]);
    expect(server.transports.map(({ binding }) => binding?.host)).toEqual([host]);
    expect(findings.some(({ rule }) => rule === "transport/no-authentication")).toBe(isOpen);
  });
});
