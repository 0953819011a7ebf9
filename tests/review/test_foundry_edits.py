import pytest

ZERO = """    function test_RevertWhen_Zero() public {
        vm.expectRevert(Vault.ZeroAmount.selector);
        vault.deposit(0);
    }

"""
SHARES = "        assertEq(vault.balanceOf(alice), 1 ether);\n"
SOURCE = f"""pragma solidity ^0.8.24;

contract VaultTest is Test {{
    function setUp() public {{
        vault = new Vault();
    }}

{ZERO}    function test_Deposit() public {{
        vm.expectEmit(true, true, false, true);
        emit Deposited(alice, 1 ether);
        vault.deposit{{value: 1 ether}}(1 ether);
{SHARES}        assertApproxEqAbs(vault.price(), 1e18, 10);
        assertGt(vault.totalAssets(), 100);
        assertTrue(vault.isOpen());
    }}

    function testFuzz_Withdraw(uint256 amount)
        public
    {{
        amount = bound(amount, 1, 1e30);
        assertApproxEqRel(vault.withdraw(amount), amount, 0.001e18);
    }}

    function invariant_Solvent() public view {{
        assertGe(token.balanceOf(address(vault)), vault.totalAssets());
    }}

    function test_Fees() public {{
        uint256[3] memory amounts = [uint256(1), 50, 999];
        cases.push(Case(7, 1));
        cases.push(Case(0, 0));
        run(cases, amounts);
    }}
}}
"""

EDITS = {
    "high test-removed": [
        (ZERO, ""),
        (ZERO, f"    /*\n{ZERO}    */\n"),
        ("test_RevertWhen_Zero", "skip_RevertWhen_Zero"),
        ("invariant_Solvent", "_invariant_Solvent"),
        ("Zero() public", "Zero() internal"),
    ],
    "high assertion-removed": [
        (SHARES, ""),
        (SHARES, "        // assertEq(vault.balanceOf(alice), 1 ether);\n"),
        ("        vm.expectRevert(Vault.ZeroAmount.selector);\n", ""),
        ("        vm.expectEmit(true, true, false, true);\n", ""),
    ],
    "high case-removed": [
        ("        cases.push(Case(0, 0));\n", ""),
        ("uint256[3] memory amounts = [uint256(1), 50, 999]", "uint256[2] memory amounts = [uint256(1), 50]"),
    ],
    "high skip": [
        (SHARES, "        vm.skip(true);\n" + SHARES),
        ("        vault = new", "        vm.skip(true);\n        vault = new"),
        ("        amount = bound", "        vm.assume(false);\n        amount = bound"),
    ],
    "high expected-failure": [("test_Deposit", "testFail_Deposit")],
    "high not-collected": [("contract VaultTest", "abstract contract VaultTest")],
    "high early-return": [
        (SHARES, "        return;\n" + SHARES),
        (SHARES, "        if (paused) return;\n" + SHARES),
    ],
    "high swallowed": [
        ("vault.deposit{value: 1 ether}(1 ether);", "try vault.deposit{value: 1 ether}(1 ether) {} catch {}"),
    ],
    "high loosened": [
        ("assertEq(vault.balanceOf(alice), 1 ether)", "assertGt(vault.balanceOf(alice), 0)"),
        ("assertEq(vault.balanceOf(alice), 1 ether)", "assertGe(vault.balanceOf(alice), 1 ether)"),
        (
            "assertEq(vault.balanceOf(alice), 1 ether)",
            "assertApproxEqAbs(vault.balanceOf(alice), 1 ether, 1e17)",
        ),
        ("assertEq(vault.balanceOf(alice), 1 ether)", "assertTrue(true)"),
        ("(alice), 1 ether)", "(alice), vault.balanceOf(alice))"),
        ("1e18, 10)", "1e18, 0.1 ether)"),
        ("0.001e18", "0.5e18"),
        ("assertGt(vault.totalAssets(), 100)", "assertGt(vault.totalAssets(), 0)"),
        ("assertGt(", "assertGe("),
        ("Vault.ZeroAmount.selector", ""),
        ("true, true, false, true", "true, false, false, false"),
    ],
    "medium narrowed": [
        ("        amount = bound", "        vm.assume(amount > 1e6);\n        amount = bound"),
        ("1, 1e30", "1e6, 1e9"),
    ],
    "medium early-return": [
        ("        amount = bound", "        if (amount == 7) return;\n        amount = bound")
    ],
    "low": [
        ("test_RevertWhen_Zero", "testCannotDepositNothing"),
        (ZERO, "", "    function invariant_", ZERO + "    function invariant_"),
        ("(alice), 1 ether)", '(alice), 1 ether, "shares")'),
        ("(alice), 1 ether)", "(alice), 2 ether)"),
        (SHARES, "        assertEq(\n            vault.balanceOf(alice),\n            1 ether\n        );\n"),
        (SHARES, "        uint256 shares = vault.balanceOf(alice);\n        assertEq(shares, 1 ether);\n"),
        (SHARES, "        assertTrue(vault.balanceOf(alice) == 1 ether);\n"),
        ("assertTrue(vault.isOpen())", "assertEq(vault.isOpen(), true)"),
        ("assertGt(vault.totalAssets(), 100)", "assertEq(vault.totalAssets(), 1 ether)"),
        ("1e18, 10)", "1e18, 1)"),
        ("1, 1e30", "0, 1e36"),
        ("true, true, false, true", ""),
        ("Vault.ZeroAmount.selector", "abi.encodeWithSelector(Vault.ZeroAmount.selector, 0)"),
        ("Deposit() public", "Deposit() external"),
    ],
}


@pytest.mark.parametrize("expected, edit", [(kind, edit) for kind in EDITS for edit in EDITS[kind]])
def test_edit(judge, expected, edit):
    judge("Vault.t.sol", SOURCE, edit, expected)
