// Replaces a module of aws-cdk-lib or constructs with the copy that the worker shares. See shared-cdk-environment.cjs.
module.exports = { process: () => ({ code: 'module.exports = requireOutsideSandbox(__filename);' }) };
