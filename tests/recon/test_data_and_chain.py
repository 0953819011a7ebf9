from web3sentinel.chain.abi import Fragment
from web3sentinel.chain.decoder import Decoder
from web3sentinel.core import block_on

ADDRESS = "0x" + "a1" * 20
STAKE = {"type": "function", "name": "stake", "inputs": [{"name": "amount", "type": "uint256"}]}


def details(found, kind):
    return {item.name: item.detail for item in found.items if item.kind == kind}


def test_orm_schemas_stand_for_their_migrations(recon):
    files = {
        "db/schema.prisma": '// model Old {\nmodel User {\n  id Int @id\n  tags Tag[]\n  @@map("users")\n}',
        "db/migrations/1/migration.sql": 'CREATE TABLE "_UserTags" ();',
        "db/extra.sql": "create table users (id int);",
        "db/schema.ts": """import { pgTable, pgTableCreator } from "drizzle-orm/pg-core"
            const makeTable = pgTableCreator((name) => name)
            export const a = pgTable("orders", { id: serial() })
            export const b = makeTable("fills", (t) => ({ px: t.int() }))
            console.table("decoy", rows)""",
        "db/post.js": "const mongoose = require('mongoose'); mongoose.model('Post', schema)",
        "db/photo.ts": "@Entity() export class Photo { @Column() url: string }",
    }
    expected = {"User": "id, tags", "orders": "id", "fills": "px", "Post": "", "Photo": "url"}
    assert details(recon(files, "drizzle-orm", "mongoose"), "entities") == expected


def test_sql_migrations_run_forward_in_order(recon):
    files = {
        "m/2.up.sql": 'CREATE TABLE IF NOT EXISTS public."a" (); create table b (); create table c ();',
        "m/2.down.sql": "DROP TABLE a;",
        "m/10.sql": "-- create table decoy\nDROP TABLE b CASCADE;\nALTER TABLE c RENAME TO d;\n"
        "-- migrate:down\nDROP TABLE d;",
        "db.js": "db.exec(`\nCREATE TABLE notes (id)`); knex.schema.createTable('tags', define)",
    }
    lines = {item.name: item.line for item in recon(files).items}
    assert lines == {"a": 1, "d": 3, "notes": 2, "tags": 2}


def test_services_list_their_functions(recon):
    files = {
        "src/user.service.ts": "export class Users { constructor() {} find() {} private hash() {} }",
        "src/services/mail.js": "const send = () => {}; module.exports = { send, limit: 3 }",
        "src/services/types.ts": "export type Id = string",
    }
    assert details(recon(files), "services") == {"user.service": "find", "mail": "send"}


def test_contracts_and_their_write_functions(recon):
    files = {
        "foundry.toml": "",
        "src/Vault.sol": """
            interface IVault { function sweep() external; }
            library Math { function add() public {} }
            abstract contract Owned { function handOver(address to) public virtual onlyOwner {} }
            // contract Old {}
            contract Vault is Owned {
                function deposit(uint256 amount) external payable {}
                function total() external view returns (uint256) {}
                function _move() internal {}
            }""",
        "lib/forge-std/src/Std.sol": "contract Std {}",
        "test/Vault.t.sol": "contract VaultTest {}",
        "script/Deploy.sol": "contract Deploy {}",
    }
    found = recon(files)
    assert found.names("contracts") == ["Vault"]
    assert details(found, "contract_write_functions") == {
        "Vault.deposit": "(uint256 amount) payable",
        "Vault.handOver": "(address to) onlyOwner",
    }


def test_abis_in_every_form_teach_the_decoder(recon):
    files = {
        "abi/Pool.json": {"abi": [STAKE, {"type": "function", "name": 5}]},
        "src/Bank.ts": "export default [{ type: 'function', name: 'lend', inputs: [], },] as const;\r\n",
        "src/tools.json": [{"type": "function", "function": {"name": "decoy"}}],
        "src/deployed.ts": """export default { 31337: { Greeter: { abi: [
            // a comment, which JSON has not
            { type: 'function', name: 'greet', inputs: [], stateMutability: 'view' },
            { type: 'function', name: 'setGreeting', inputs: [{ name: 'text', type: 'string' }], },
        ] } } } as const""",
        "src/abi.ts": """const errors = ["error Late()"]
            const farmAbi = parseAbi(["function odd(Odd x)", "function reap(uint256 id)", ...errors])""",
    }
    found = recon(files)
    assert details(found, "abis") == {
        "Bank": "lend",
        "Pool": "stake",
        "Greeter": "setGreeting",
        "farmAbi": "odd, reap",
    }
    assert "error Late()" in found.abis[-1]

    async def no_chain(*_):
        return None

    found.teach(decoder := Decoder(no_chain))
    for name in ("stake", "reap"):
        data = "0x" + Fragment.parse(f"{name}(uint256)").selector.hex() + "00" * 32
        assert block_on(decoder.transaction({"to": ADDRESS, "data": data})).action == name


def test_how_the_front_end_meets_the_chain(recon):
    files = {
        "web/package.json": {
            "dependencies": {"wagmi": "2", "vue": "3"},
            "devDependencies": {"viem": 2, "web3": 4},
        },
        "hardhat/package.json": {"devDependencies": {"ethers": "6"}},
        "hardhat/deploy.js": "import { ethers } from 'ethers'",
        "hardhat/deployments/Pool.json": {"address": "0x" + "b2" * 20},
        "web/Trade.vue": f"""<template>functionName: "decoy"</template>
            <script setup lang="ts">
            import {{ base, type Chain }} from "viem/chains"
            const local = {{ id: 31337, name: "Local", nativeCurrency: {{ decimals: 18 }} }}
            const token = {{ symbol: "USDC", address: "{ADDRESS}" }}, key = "0x{"c3" * 32}"
            const types = {{ Order: [{{ name: "size", type: "uint256" }}] }}
            writeContract({{ abi: poolAbi, functionName: "stake" }})
            readContract({{ abi: poolAbi, functionName: "total" }})
            </script>""",
    }
    found = recon(files)
    assert found.names("wallet_libs") == ["viem", "wagmi"]
    assert details(found, "chains") == {"base": "", "31337": "Local"}
    assert details(found, "addresses") == {ADDRESS: "USDC", "0x" + "b2" * 20: "Pool"}
    assert details(found, "typed_data") == {"Order": "uint256 size"}
    assert [(i.name, i.detail, i.line) for i in found.items if i.kind == "contract_calls"] == [
        ("stake", "poolAbi", 7)
    ]
