"""MetaMask's own npm packages, as references that we did not write."""

from tests.support.npm import npm_project

PROJECT = "tests/apps/metamask"


def metamask_dapp_folder():
    """The built @metamask/test-dapp, for `folder_app`."""
    return npm_project(PROJECT) / "node_modules/@metamask/test-dapp/dist"
