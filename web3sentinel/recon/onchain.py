"""How the front end meets the chain: libraries, chains, addresses, calls and typed data."""

import re
from collections.abc import Iterator

from web3sentinel.recon.abis import name_of
from web3sentinel.recon.items import Item
from web3sentinel.recon.project import Project
from web3sentinel.recon.resolve import member
from web3sentinel.recon.values import data_of, number_of, option, text_of

_WALLET_LIBRARY = re.compile(
    r"viem|wagmi|ethers|web3|web3modal|web3-react|connectkit|thirdweb|siwe|burner-connector|permissionless"
    r"|bnc-onboard|magic-sdk|use-wallet|walletlink|porto|mipd|svelte-wagmi|use-wagmi|vue-dapp|eth-hooks"
    r"|@(?:wagmi/(?!cli)|rainbow-me/rainbowkit|privy-io/|reown/|web3modal/|web3-react/|web3-onboard/"
    r"|walletconnect/(?!types|utils|jsonrpc)|web3auth/|dynamic-labs/|thirdweb-dev/|usedapp/|account-kit/|zerodev/"
    r"|particle-network/|getpara/|turnkey/|magic-ext/|base-org/account|coinbase/(?:wallet-sdk|onchainkit)"
    r"|metamask/(?:sdk|detect-provider|providers|onboarding|connect)|ethersproject/providers"
    r"|(?:safe-global|gnosis\.pm)/safe-apps-|solana/(?:wallet-adapter|web3\.js))[\w.-]*"
)
_ADDRESS = rb"0x[0-9a-fA-F]{40}(?=['\"`])"
_DEPLOYMENT_FILE = re.compile(r"deploy|address|contract|broadcast", re.IGNORECASE)
_JSON_ADDRESS = re.compile(r'"([^"\n]{1,80})"\s*:\s*"(0x[0-9a-fA-F]{40})"')
_CHAIN_LISTS = (
    "viem/chains",
    "wagmi/chains",
    "@wagmi/core/chains",
    "@reown/appkit/networks",
    "thirdweb/chains",
)
_WRITING = re.compile(r"write|simulate|send", re.IGNORECASE)


def wallet_libs(project: Project) -> Iterator[Item]:
    """A development dependency counts if a component imports it, as bundled apps list everything there."""
    components = [text for file, text in project.sources.items() if file.endswith(("x", ".vue", ".svelte"))]
    for package in project.repo.packages:
        for name in filter(_WALLET_LIBRARY.fullmatch, package.dependencies | package.dev_dependencies):
            imported = re.compile(rf"from ['\"]{re.escape(name)}['\"/]".encode()).search
            if name in package.dependencies or any(map(imported, components)):
                line = project.repo.line_of(package.manifest, f'"{name}"')
                yield Item("wallet_libs", name, package.manifest, line)


def chains(project: Project) -> Iterator[Item]:
    for statement in project.find(rb"/(?:chains|networks)['\"](?<=[a-z]['\"])", "import_statement"):
        if statement.word("source") in _CHAIN_LISTS:
            names = (specifier.word("name") for specifier in statement.descendants("import_specifier"))
            yield from (statement.item("chains", name) for name in names if name[:1].islower())
    for chain in project.find(rb"(?:nativeCurrency|chainId)['\"]?:\s*[\d{]", "object"):
        defined = member(chain, "nativeCurrency") and member(chain, "id")
        if chain_id := number_of(member(chain, "chainId") or defined):
            yield chain.item(
                "chains", str(chain_id), option(chain, "name") or option(chain, "chainName") or ""
            )


def addresses(project: Project) -> Iterator[Item]:
    for fragment in project.find(_ADDRESS, "string_fragment"):
        if len(fragment.text) == 42 and int(fragment.text, 16):
            holder = next(fragment.ancestors("object"), None)
            is_token = holder and (found := member(holder, "address")) and found.node == fragment.node.parent
            symbol = (option(holder, "symbol") or option(holder, "name")) if is_token else None
            yield fragment.item("addresses", fragment.text, symbol or name_of(fragment))
    for file in filter(_DEPLOYMENT_FILE.search, project.repo.ending(".json")):
        stem = file.rpartition("/")[2].removesuffix(".json")
        for line, text in enumerate(project.repo.text(file).split("\n"), start=1):
            for key, address in _JSON_ADDRESS.findall(text):
                if key not in ("from", "to") and int(address, 16):
                    yield Item("addresses", address, file, line, stem if key == "address" else key)


def contract_calls(project: Project, writes: set[str]) -> Iterator[Item]:
    """Where the app names a function that changes state, as viem and wagmi have it do."""
    for pair in project.find(rb"functionName['\"]?:", "pair"):
        name = text_of(pair.field("value"))
        call = next(pair.ancestors("call_expression"), None)
        if name and (name in writes or (call and _WRITING.search(call.called))):
            target = pair.parent and (member(pair.parent, "contractName") or member(pair.parent, "abi"))
            label = target.text.strip("\"'") if target else ""
            yield pair.item("contract_calls", name, label if re.fullmatch(r"[\w.]+", label) else "")


def typed_data(project: Project) -> Iterator[Item]:
    """EIP-712 structs: a capitalised name over a list of fields that each have just a name and a type."""
    pattern = rb": *\[\s*\{\s*['\"]?(?:name|type)['\"]?:[^{}]{1,120}\}(?<=[\s'\",]\})"
    for pair in project.find(pattern, "pair"):
        name, value = pair.word("key"), pair.field("value")
        fields = data_of(value) if value and name[:1].isupper() and name != "EIP712Domain" else None
        if isinstance(fields, list) and all(
            isinstance(f, dict) and f.keys() == {"name", "type"} for f in fields
        ):
            yield pair.item("typed_data", name, ", ".join(f"{f['type']} {f['name']}" for f in fields))
