"""How the front end meets the chain: libraries, chains, addresses, calls and typed data."""

import re
from collections.abc import Iterator

from web3sentinel.recon.abis import Abi, name_of, write_names
from web3sentinel.recon.code import Code
from web3sentinel.recon.items import Item
from web3sentinel.recon.project import Project
from web3sentinel.recon.resolve import member
from web3sentinel.recon.values import data_of, number_of, option, text_of

_WALLET_LIBRARY = re.compile(
    r"viem|wagmi|ethers|web3|web3modal|web3-react|connectkit|thirdweb|siwe|burner-connector|permissionless"
    r"|bnc-onboard|magic-sdk|use-wallet|walletlink|porto|mipd|svelte-wagmi|use-wagmi|vue-dapp|eth-hooks"
    r"|@(?:wagmi/(?!cli)|rainbow-me/rainbowkit|privy-io/|reown/|web3modal/|web3-react/|web3-onboard/"
    r"|walletconnect/(?!types|utils|jsonrpc)|web3auth/|dynamic-labs/|thirdweb-dev/|usedapp/|account-kit/|zerodev/"
    r"|particle-network/|getpara/|turnkey/(?:sdk-[br]|react)|magic-ext/|base-org/account|coinbase/(?:wallet-sdk|onchainkit)"
    r"|metamask/(?:sdk|detect-provider|providers|onboarding|connect)|ethersproject/providers"
    r"|(?:safe-global|gnosis\.pm)/safe-apps-|solana/(?:wallet-adapter|web3\.js))[\w.-]*"
)
_ADDRESS = rb"0x[0-9a-fA-F]{40}(?=['\"`])"
_DEPLOYMENT_FILE = re.compile(r"deploy|address|contract|broadcast", re.IGNORECASE)
_JSON_ADDRESS = re.compile(r'"([^"\n]{1,80})"\s*:\s*"(0x[0-9a-fA-F]{40})"')
_CHAIN_LIST = (
    rb"/(?:(?<=viem/)|(?<=wagmi/)|(?<=core/)|(?<=appkit/)|(?<=thirdweb/))(?:chains|networks)(?=['\"])"
)
_FRONT_ENDS = {"react", "vue", "svelte", "solid-js", "next", "nuxt", "vite"}
_WRITING = re.compile(r"write|simulate|send", re.IGNORECASE)


def wallet_libs(project: Project) -> Iterator[Item]:
    for package in project.repo.packages:
        # A bundled front end may list everything for development. A Hardhat package's ethers is no wallet.
        is_front_end = _FRONT_ENDS & (package.dependencies | package.dev_dependencies)
        listed = package.dependencies | (package.dev_dependencies if is_front_end else set())
        for name in filter(_WALLET_LIBRARY.fullmatch, listed):
            imports = project.find(re.escape(name).encode(), "string_fragment", within=package.folder)
            if name in package.dependencies or any(
                f"{found.text}/".startswith(f"{name}/") for found in imports
            ):
                line = project.repo.line_of(package.manifest, f'"{name}"')
                yield Item("wallet_libs", name, package.manifest, line)


def chains(project: Project) -> Iterator[Item]:
    for fragment in project.find(_CHAIN_LIST, "string_fragment"):
        for statement in fragment.ancestors("import_statement"):
            names = (specifier.word("name") for specifier in statement.descendants("import_specifier"))
            yield from (statement.item("chains", name) for name in names if name[:1].islower())
    for chain in (
        *project.find(rb"nativeCurrency:\s*\{", "object"),
        *project.find(rb"chainId:\s*\d", "object"),
    ):
        defined = member(chain, "nativeCurrency") and member(chain, "id")
        if chain_id := number_of(member(chain, "chainId") or defined):
            yield chain.item(
                "chains", str(chain_id), option(chain, "name") or option(chain, "chainName") or ""
            )


def addresses(project: Project) -> Iterator[Item]:
    for fragment in project.find(_ADDRESS, "string_fragment"):
        if len(fragment.text) == 42 and int(fragment.text, 16):
            yield fragment.item("addresses", fragment.text, _token_name(fragment) or name_of(fragment))
    for file in filter(_DEPLOYMENT_FILE.search, project.repo.ending(".json")):
        stem = file.rpartition("/")[2].removesuffix(".json")
        for line, text in enumerate(project.repo.text(file).split("\n"), start=1):
            for key, address in _JSON_ADDRESS.findall(text):
                if key not in ("from", "to") and int(address, 16):
                    yield Item("addresses", address, file, line, stem if key == "address" else key)


def _token_name(address: Code) -> str | None:
    pair = next(address.ancestors("pair"), None)
    token = pair.parent if pair and pair.word("key") == "address" else None
    return option(token, "symbol") or option(token, "name")


def contract_calls(project: Project, abis: list[Abi]) -> Iterator[Item]:
    """Where the app names a function that changes state, as viem and wagmi have it do."""
    writes = {name for abi in abis for name in write_names(abi)}
    for pair in project.find(rb"functionName['\"]?:", "pair"):
        name = text_of(pair.field("value"))
        call = next(pair.ancestors("call_expression"), None)
        if name and (name in writes or (call and _WRITING.search(call.called))):
            target = pair.parent and (member(pair.parent, "contractName") or member(pair.parent, "abi"))
            label = target.text.strip("\"'") if target else ""
            yield pair.item("contract_calls", name, label if re.fullmatch(r"[\w.]+", label) else "")


def typed_data(project: Project) -> Iterator[Item]:
    """EIP-712 structs: a capitalised name over a list of fields that each have just a name and a type."""
    first_field = rb": *\[\s*\{\s*['\"]?(?:name|type)['\"]?:"
    for pair in project.find(first_field + rb"[^{}]{1,120}\}", "pair"):
        name, value = pair.word("key"), pair.field("value")
        fields = data_of(value) if value and name[:1].isupper() and name != "EIP712Domain" else None
        if isinstance(fields, list) and all(
            isinstance(f, dict) and f.keys() == {"name", "type"} for f in fields
        ):
            yield pair.item("typed_data", name, ", ".join(f"{f['type']} {f['name']}" for f in fields))
