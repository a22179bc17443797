// The real SDK, against a local server that answers as each test says.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { DescribeSubnetsCommand, EC2Client } from '@aws-sdk/client-ec2';
import { EKSClient, ListNodegroupsCommand } from '@aws-sdk/client-eks';
import { GetRoleCommand, IAMClient } from '@aws-sdk/client-iam';
import { AwsAccess } from '../../lib/aws/access';
import { DescribeFailure } from '../../lib/aws/failure';
import { allPages, briefClient } from '../../lib/aws/sdk';
import { Deadline, SYSTEM_CLOCK } from '../../lib/util/clock';

let serve;
let requests;
let access;
const server = createServer((_, response) => serve(response, ++requests));

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.AWS_ENDPOINT_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
beforeEach(() => {
  requests = 0;
  access = new AwsAccess({ region: 'eu-west-1', deadline: Deadline.after(60_000, SYSTEM_CLOCK) });
});
afterEach(() => access.close());
afterAll(() => server.close().closeAllConnections());

const GROUPS = '{"nodegroups":["main"]}';
const throttle = (response) => response.writeHead(429, { 'x-amzn-errortype': 'TooManyRequestsException' }).end('{}');
const listGroups = (patienceMs?) => access.senderFor(EKSClient, patienceMs).send(new ListNodegroupsCommand({ clusterName: 'lab' }));
const failureOf = (call) => call.then(() => undefined, (error) => new DescribeFailure('eks', 'ListNodegroups', error));

describe.each([
  ['EKS, for a command', () => listGroups()],
  ['IAM, for a command', () => access.senderFor(IAMClient).send(new GetRoleCommand({ RoleName: 'nodes' }))],
  ['EC2, for a handler', () => briefClient(EC2Client, 'eu-west-1').send(new DescribeSubnetsCommand())],
])('from %s', (_, call) => {
  test.each([
    [200, ''], [200, '{}'], [200, '<html><body>Blocked</body></html>'], [200, '<!DOCTYPE html><p>Log in<br>'], [302, ''], [403, '<html>Blocked</html>'], [404, ''],
    [200, '<?xml version="1.0"?><html><body>Blocked</body></html>'], [200, '<GatewayResponse>Blocked</GatewayResponse>'],
  ])('a reply of %i with %j is a failure', async (status, body) => {
    serve = (response) => response.writeHead(status).end(body);
    expect(await failureOf(call())).toMatchObject({ kind: 'foreign-reply', message: `the reply, with HTTP ${status}, is not from AWS` });
  });
});

test('a reply of AWS may hold nothing', async () => {
  serve = (response) => response.writeHead(200, { 'x-amzn-requestid': '1' }).end('{}');
  expect(await failureOf(listGroups())).toBeUndefined();
});

describe.each([
  ['a command', () => access.senderFor(EC2Client)],
  ['a handler', () => briefClient(EC2Client, 'eu-west-1')],
])('for %s', (_, ec2) => {
  const NO_SUBNETS = '<DescribeSubnetsResponse></DescribeSubnetsResponse>';

  test.each([NO_SUBNETS, '<?xml version="1.0"?>\n<DescribeSubnetsResponse xmlns="urn:ec2"/>'])('%j is an answer without a request ID', async (body) => {
    serve = (response) => response.end(body);
    expect(await failureOf(ec2().send(new DescribeSubnetsCommand()))).toBeUndefined();
  });

  test('a reply of EC2 that is cut short is asked for again', async () => {
    serve = (response, number) =>
      (number === 1 ? response.writeHead(200, { 'content-length': 99 }).write('<Desc', () => response.destroy()) : response.end(NO_SUBNETS));
    expect([await failureOf(ec2().send(new DescribeSubnetsCommand())), requests]).toEqual([undefined, 2]);
  });
});

test.each([
  ['throttled', throttle],
  ['cut short', (response) => response.writeHead(200, { 'content-length': 99 }).write('{"node', () => response.destroy())],
  ['answered by a gateway that is down', (response) => response.writeHead(503).end('<html>Down</html>')],
])('a call that is %s is made again', async (_, fail) => {
  serve = (response, number) => (number === 1 ? fail(response) : response.end(GROUPS));
  expect([(await listGroups()).nodegroups, requests]).toEqual([['main'], 2]);
});

test('an outage of a second loses none of many calls', async () => {
  const endsAt = Date.now() + 1000;
  serve = (response) => (Date.now() < endsAt ? response.destroy() : response.end(GROUPS));
  const eks = access.senderFor(EKSClient);
  const failures = await Promise.all(Array.from({ length: 60 }, () => failureOf(eks.send(new ListNodegroupsCommand({ clusterName: 'lab' })))));
  expect(failures.filter(Boolean)).toEqual([]);
});

test('a reply may take longer than the patience, while its parts keep coming', async () => {
  serve = async (response) => {
    for (const letter of GROUPS) await sleep(120, response.write(letter));
    response.end();
  };
  expect((await listGroups(2_000)).nodegroups).toEqual(['main']);
});

test.each([
  ['throttles', throttle, 'throttled'],
  ['is silent', () => {}, 'no answer in time'],
])('a service that only %s is given up, with that cause', async (_, fail, summary) => {
  serve = fail;
  expect(await failureOf(listGroups(1_500))).toMatchObject({ summary, isTransient: true });
});

test('a server\'s own error may pass, and a denial does not', async () => {
  const failures = [500, 403].map((httpStatusCode) => new DescribeFailure('eks', 'ListAddons', Object.assign(new Error(), { $metadata: { httpStatusCode } })));
  expect(failures.map(({ isTransient }) => isTransient)).toEqual([true, false]);
});

test('the time is that of the latest reply that is AWS\'s own', async () => {
  serve = (response) => response.writeHead(200, { date: 'Sat, 01 Jan 2000 12:00:00 GMT' }).end(GROUPS);
  await listGroups();
  serve = (response) => response.writeHead(200, { date: 'Sat, 01 Jan 2000 04:00:00 GMT' }).end('');
  await failureOf(listGroups());
  expect(new Date(access.now()).toISOString()).toMatch(/^2000-01-01T12:00/);
});

test('a list whose pages go round in a circle fails', async () => {
  const pages = allPages(async ({ NextToken }) => ({ NextToken: NextToken === 'a' ? 'b' : 'a' }));
  await expect(pages).rejects.toThrow('the same page came again');
});
