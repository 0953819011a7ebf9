"""Contracts for a small page of our own, and the server that tells the page where they are."""

import json

from aiohttp import web
from eth_utils import abi_to_signature, function_abi_to_4byte_selector

from tests.support.contracts import DEPLOYER, artifact, deploy
from tests.support.npm import ROOT
from tests.support.servers import serve

PAGES = ROOT / "tests/apps/patterns"
SUPPLY = 10**15
_KINDS = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}


class Deployment:
    """Deploys contracts, and gathers what the page is told about them."""

    def __init__(self, chain):
        self.chain = chain
        self.exports = {"chainId": chain.web3.eth.chain_id, "contracts": {}, "tokens": {}, "selectors": {}}

    def contract(self, key, name, *arguments):
        contract = self.deploy(name, *arguments)
        self.exports["contracts"][key] = contract.address
        return contract

    def token(self, symbol, decimals=18, holder=DEPLOYER):
        return self.listed(self.deploy("PlainToken", symbol, symbol, decimals, holder, SUPPLY * 10**decimals))

    def listed(self, token):
        symbol, decimals = token.functions.symbol().call(), token.functions.decimals().call()
        self.exports["tokens"][symbol] = {"address": token.address, "symbol": symbol, "decimals": decimals}
        return token

    def vault(self, symbol, decimals=18):
        token = self.token(symbol, decimals)
        return token, self.contract("vault", "Vault", token.address)

    def send(self, call):
        sent = call.transact({"from": DEPLOYER})
        assert self.chain.web3.eth.wait_for_transaction_receipt(sent, poll_latency=0.01).status == 1

    def stock(self, token, contract):
        self.send(token.functions.transfer(contract.address, token.functions.totalSupply().call()))

    def deposit(self, token, vault, amount):
        self.send(token.functions.approve(vault.address, amount))
        self.send(vault.functions.deposit(amount))

    def serve(self, files):
        """By path, beside the kit and what has been deployed."""
        script = "".join(f"export const {key} = {json.dumps(it)};\n" for key, it in self.exports.items())
        files = files | {f"/{name}": PAGES / name for name in ("kit.js", "kit.css")}
        app = web.Application()
        for path, file in files.items():
            app.router.add_get(path, _text(file.read_text(encoding="utf-8"), _KINDS[file.suffix]))
        app.router.add_get("/deployment.js", _text(script, _KINDS[".js"]))
        app.router.add_get(
            "/favicon.ico", _text('<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml")
        )
        return serve(app)

    def deploy(self, name, *arguments):
        abi = artifact(name)["abi"]
        for entry in abi:
            if entry["type"] == "function":
                selector = function_abi_to_4byte_selector(entry)
                self.exports["selectors"][abi_to_signature(entry)] = f"0x{selector.hex()}"
        return self.chain.web3.eth.contract(deploy(self.chain, name, *arguments), abi=abi)


def _text(body, kind):
    async def handler(request):
        return web.Response(text=body, content_type=kind)

    return handler
