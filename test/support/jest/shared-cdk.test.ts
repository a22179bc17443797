// Other tests assert that CDK prints nothing. They could not fail if the shared copy wrote to another console.
import { App, aws_ec2 as ec2, Stack } from 'aws-cdk-lib';

afterEach(() => jest.restoreAllMocks());

test('CDK is loaded outside the sandbox, and writes to the console of the test', () => {
  const warn = jest.spyOn(console, 'warn').mockImplementation();
  const vpc = new ec2.Vpc(new Stack(), 'Vpc', { cidr: '10.0.0.0/16' });
  expect(vpc).not.toBeInstanceOf(Object);
  expect(warn).toHaveBeenCalledWith('[WARNING]', expect.stringContaining('VpcProps#cidr is deprecated'));
});

test('CDK reads the variables that a test sets', () => {
  process.env.CDK_CONTEXT_JSON = '{"team": "platform"}';
  const app = new App();
  delete process.env.CDK_CONTEXT_JSON;
  expect(app.node.tryGetContext('team')).toBe('platform');
});
