import { signToken } from '../../lib/kubernetes/token';
import { credentialsFor, roleOf } from '../lab/kubernetes/tokens';

// What botocore 1.43.11 signs, as `aws eks get-token` does, for the same cluster name, credentials and time.
test.each([
  ['us-east-1', 'sts.us-east-1.amazonaws.com', '2d67fc7ad44c2cd4377c42e396c7aae21b65b458726ec2e3c3713314a86dded5'],
  ['cn-north-1', 'sts.cn-north-1.amazonaws.com.cn', '45293dc487be3973d28f2f7ec835c773c1e142fd1c6dcdbb9e2100b7e4d172bd'],
  ['us-gov-west-1', 'sts.us-gov-west-1.amazonaws.com', 'efce5d2443680aa1d0cc616484f2ffdcadc075236979ff80894bbb4f66750ace'],
  ['eusc-de-east-1', 'sts.eusc-de-east-1.amazonaws.eu', 'd4bad763856909e5297f5b4940306739ab1c09e1bd8839db9343ae6f17e70dc9'],
  ['us-iso-east-1', 'sts.us-iso-east-1.c2s.ic.gov', '6138c7d934d78e507802421e65a7715cf13af6fea7cba85365647656c4499bb1'],
  ['us-isob-east-1', 'sts.us-isob-east-1.sc2s.sgov.gov', '41bf46fbcc64df5a0e03fe366f302237875cd9d7e4f802caeb1b5b1ac8b63ac3'],
  ['eu-isoe-west-1', 'sts.eu-isoe-west-1.cloud.adc-e.uk', '2b823661432736f72464df5e7c6f08a6ab559d9908e20f9b5254ff524308fcb0'],
  ['us-isof-south-1', 'sts.us-isof-south-1.csp.hci.ic.gov', '8333c26356280a282cc7fbeeb9c3f6a3b29f43bf1a5e61c25c1c7211cc6ef938'],
])('in %s the token is for %s and has the signature that botocore gives it', async (region, host, signature) => {
  const credentials = { accessKeyId: 'AKIAIOSFODNN7EXAMPLE', secretAccessKey: 'not-a-secret', sessionToken: 'session+/=' };
  const [prefix, encoded] = (await signToken('my-cluster', { region, credentials }, new Date('2026-01-02T03:04:05Z'))).split('.');
  const url = new URL(Buffer.from(encoded, 'base64url').toString());
  expect([prefix, url.host, url.searchParams.get('X-Amz-Signature')]).toEqual(['k8s-aws-v1', host, signature]);
});

describe('the lab\'s judge of tokens', () => {
  const role = 'arn:aws:iam::111122223333:role/worker';
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN } = credentialsFor(role);
  const sign = (secretAccessKey = AWS_SECRET_ACCESS_KEY) =>
    signToken('lab', { region: 'cn-north-1', credentials: { accessKeyId: AWS_ACCESS_KEY_ID, secretAccessKey, sessionToken: AWS_SESSION_TOKEN } });

  test('names the role that signed', async () => {
    expect(roleOf(await sign(), 'lab')).toBe(role);
  });

  test('refuses a token for another cluster, with another secret, or past its life', async () => {
    const [sound, otherSecret] = [await sign(), await sign('another')];
    expect(() => roleOf(sound, 'other')).toThrow('signature');
    expect(() => roleOf(otherSecret, 'lab')).toThrow('signature');
    expect(() => roleOf(sound, 'lab', Date.now() + 16 * 60_000)).toThrow('expired');
  });
});
