// The tests of what runs at synth, on the aws-cdk-lib that `npm run test:newest-cdk` installs.
const { jest: config } = require('../../package.json');

module.exports = {
  ...config,
  rootDir: '../..',
  displayName: `aws-cdk-lib ${require('../../.cache/newest-cdk/node_modules/aws-cdk-lib/package.json').version}`,
  testMatch: ['<rootDir>/test/{synth,constructs}/**/*.test.ts', '<rootDir>/test/examples*.test.ts'],
  testPathIgnorePatterns: [],
  resolver: '<rootDir>/test/package/newest-cdk-resolver.cjs',
};
