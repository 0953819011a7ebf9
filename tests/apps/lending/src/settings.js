export const { rpcUrl, chainId, addresses } = window.settings;

/** Whether the bug for this rule is planted. bugs.json describes each. */
export const bug = (rule) => window.settings.bugs.includes(rule);
