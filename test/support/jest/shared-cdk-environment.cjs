// Jest gives each test file new copies of all modules, and to load aws-cdk-lib and warm it up again takes about two seconds.
// In this environment the files of a worker share one copy, which Node.js loads outside the sandbox. See shared-cdk-transform.cjs.
const { TestEnvironment } = require('jest-environment-node');

module.exports = class extends TestEnvironment {
  #outside = { console, env: process.env };

  async setup() {
    await super.setup();
    this.global.requireOutsideSandbox = require;
    // CDK must read the variables that a test sets, write to the console that it spies on, and recognise its dates.
    process.env = this.global.process.env;
    globalThis.console = this.global.console;
    this.global.Date = Date;
  }

  async teardown() {
    process.env = this.#outside.env;
    globalThis.console = this.#outside.console;
    await super.teardown();
  }
};
