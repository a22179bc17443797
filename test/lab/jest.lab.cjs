// The tests that `npm test` leaves out, because they need more than Node.js.
const { jest: config } = require('../../package.json');

module.exports = {
  ...config,
  rootDir: '../..',
  testMatch: ['<rootDir>/test/**/*.lab.test.ts'],
  testPathIgnorePatterns: [],
};
