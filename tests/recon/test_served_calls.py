import pytest

from web3sentinel.chain.abi import Fragment
from web3sentinel.recon.served_calls import functions_called

FUNCTIONS = [Fragment.parse("deposit(uint256)"), Fragment.parse("transfer(address,uint256)")]


@pytest.mark.parametrize(
    "script",
    [
        'w({abi:a,functionName:"deposit",args:[n]})',
        "w({functionName: adding ? 'deposit' : 'other'})",
        r'eval("w({functionName: \"deposit\"})")',
        "await vault.deposit(parse(text, 6), {gasLimit: 1, value: 2})",
        "vault.deposit(\n  amount,\n  options,\n)",
        "vault.deposit.populateTransaction(n)",
        "vault.write.deposit([n])",
        "vault.methods.deposit(n).send()",
        'vault["deposit(uint256)"](n)',
        'send(vault, "deposit", [n])',
        'i.encodeFunctionData("deposit",[n])',
        'data:"0xb6b55f25"+word(n)',
    ],
)
def test_a_call_is_found(script):
    assert functions_called(script, FUNCTIONS) == {"deposit"}


@pytest.mark.parametrize(
    "script",
    [
        '[{type:"function",name:"deposit",inputs:[{type:"uint256"}]}]',
        'parseAbi(["function deposit(uint256 amount)","function transfer(address,uint256)"])',
        'JSON.parse(\'[{"name":"deposit","type":"function"}]\')',
        'tabs=["swap","deposit","transfer"]',
        "buffer.transfer(size)",
        'define(this,"transfer",void 0)',
        'bytecode:"0x6080b6b55f25"',
    ],
)
def test_a_mere_mention_is_not(script):
    assert functions_called(script, FUNCTIONS) == set()
