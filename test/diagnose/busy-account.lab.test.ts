// What the diagnosis makes of servers that throttle, stall or repeat themselves, of credentials that expire, and of a wrong clock.
import { diagnosis, diagnosisScene } from './lab-scene';
import { describeWith } from '../lab/availability';
import { motoLab } from '../lab/moto';
import { jsonAnswer, jsonRefusal, refusal, silent, xmlRefusal } from '../lab/moto-ec2';

describeWith([motoLab], 'diagnose on a bad day', () => {
  const scene = diagnosisScene();

  function withAbsentWorkers(age?: number) {
    const a = scene.account();
    a.addGroup('main');
    a.addGroup('workers', { managed: false, state: 'absent', age });
    return a;
  }

  /** Lets `answer` take the first so many lists of nodes. */
  const forNodes = (times, answer) => ({ url }, response) => url.startsWith('/api/v1/nodes') && times-- > 0 && [answer(response)];

  test.each([
    ['429', (response) => response.writeHead(429, { 'retry-after': '1' }).end('Too many requests')],
    ['500', (response) => response.writeHead(500).end('{"message":"etcdserver: leader changed"}')],
    ['half a reply', (response) => response.writeHead(200, { 'content-length': 99 }).write('{"items":', () => response.destroy())],
  ])('loses nothing when Kubernetes gives %s twice', async (_, answer) => {
    const { kubernetes } = withAbsentWorkers();
    const whole = await diagnosis();
    kubernetes.intercept = forNodes(2, answer);
    expect(await diagnosis()).toEqual({ ...whole, exitCode: 1 });
  });

  test('loses nothing when one request to EC2 and one to Kubernetes are never answered', async () => {
    const { aws, kubernetes } = withAbsentWorkers();
    const whole = await diagnosis();
    aws.interceptOnce('DescribeInstances', silent);
    kubernetes.intercept = forNodes(1, () => {});
    expect(await diagnosis()).toEqual(whole);
  });

  test.each([
    ['', 'not an object of Kubernetes'],
    ['<html>Blocked</html>', 'not an object of Kubernetes'],
    ['{"metadata":{}}', 'not an object of Kubernetes'],
    ['{"items":[],"metadata":{"continue":"again"}}', 'the same page came again'],
  ])('does not take %j for a list with no nodes', async (body, cause) => {
    const a = scene.account();
    a.addGroup('main');
    a.kubernetes.intercept = forNodes(Infinity, (response) => response.end(body));
    expect(await diagnosis()).toMatchObject({ warns: [], gaps: expect.stringMatching(new RegExp(`Could not list nodes .*${cause}`)) });
  });

  test('does not take the pages of EKS for all, if they repeat', async () => {
    const a = scene.account();
    a.addGroup('main');
    a.aws.intercept('ListNodegroups', () => jsonAnswer({ nodegroups: ['main'], nextToken: 'again' }));
    expect(await diagnosis()).toMatchObject({ exitCode: 2, gaps: expect.stringContaining('the same page came again') });
  });

  test('reads each of 25 groups when EKS allows five calls a second', async () => {
    const a = scene.account();
    for (let index = 0; index < 25; index++) a.addGroup(`team-${index}`, { size: 1, state: index < 24 ? 'ready' : 'absent' });
    const times: number[] = [];
    a.aws.refuse = ({ service }) => {
      if (service !== 'eks') return undefined;
      if (times.filter((time) => time > Date.now() - 1000).length >= 5) return jsonRefusal(429, 'TooManyRequestsException');
      return void times.push(Date.now());
    };
    expect(await diagnosis()).toMatchObject({ exitCode: 1, says: expect.stringContaining('team-24'), gaps: expect.not.stringContaining('throttled') });
  });

  test('blames credentials that expire midway, and not the access to Kubernetes', async () => {
    const { aws, kubernetes } = withAbsentWorkers();
    const refusals = { ec2: refusal(400, 'RequestExpired', 'Request has expired.'), eks: jsonRefusal(403, 'ExpiredTokenException') };
    aws.refuse = ({ service, action }) => (action === 'DescribeCluster' ? undefined : refusals[service] ?? xmlRefusal(403, 'ExpiredToken'));
    kubernetes.refusals = { '*': 401 };
    const { exitCode, gaps } = await diagnosis();
    expect([exitCode, gaps.match(/may have expired\. Log in again/g), /IAM identity/.test(gaps)]).toEqual([2, [expect.any(String)], false]);
  });

  test.each([[60, 'failing'], [-60, 'starting']])('with AWS\'s clock %i minutes ahead, judges ages and signs the token by that', async (minutes, nodes) => {
    // By this machine's clock the instances are young in the first case, and old in the second.
    const { aws, kubernetes } = withAbsentWorkers(minutes > 0 ? 1 : 61);
    aws.clockAheadMs = minutes * 60_000;
    let token;
    kubernetes.intercept = ({ headers }) => void (token = headers.authorization!.split('.')[1]);
    expect((await diagnosis()).states.nodes).toBe(nodes);
    const stamp = new URL(Buffer.from(token, 'base64url').toString()).searchParams.get('X-Amz-Date')!;
    expect((Date.parse(stamp.replace(/(....)(..)(..T..)(..)/, '$1-$2-$3:$4:')) - Date.now()) / 3_600_000).toBeCloseTo(minutes / 60, 1);
  });
});
