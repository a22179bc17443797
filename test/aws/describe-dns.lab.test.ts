import { Route53 } from '@aws-sdk/client-route-53';
import { REGION } from './cluster';
import { describeLiveDns } from '../../lambda/responder/sdk/route53';
import { ROUTE_53_ACTIONS } from '../../lib/formats/steps/describe-actions';
import { describeWith } from '../lab/availability';
import { motoLab } from '../lab/moto';
import { atFirst, jsonAnswer, jsonRefusal, LabEc2, silent, xmlRefusal } from '../lab/moto-ec2';
import { LabVpc } from '../lab/moto-vpc';

const AWS_RULE = 'rslvr-autodefined-rr-internet-resolver';

describeWith([motoLab], 'the reader of Route 53, through the real SDK', () => {
  let aws: LabEc2;
  let vpc: LabVpc;

  beforeAll(async () => {
    aws = await LabEc2.start();
    process.env.AWS_ENDPOINT_URL = aws.url;
    const route53 = new Route53(aws.adminSettings(REGION));
    for (const names of [['of.a.neighbour'], ['sts.eu-west-1.amazonaws.com', 'corp.example.com']]) {
      vpc = await LabVpc.create(aws.admin(REGION));
      for (const name of names) await vpc.addZone(route53, name);
    }
  }, 180_000);
  afterEach(() => aws.reset());
  afterAll(() => aws?.stop());

  async function read(timeoutMs = 30_000) {
    const { dns, failures } = await describeLiveDns(vpc.id, REGION, timeoutMs);
    return { ...dns, failures: failures.map(({ permission, kind, isOptional }) => `${permission} ${kind} ${isOptional}`) };
  }

  /** Answers with an empty page, and then with one page for each item. */
  const paged = (list: string, items: object[]) => (parameters: URLSearchParams) => {
    const index = Number(parameters.get('NextToken') ?? -1);
    return jsonAnswer({ [list]: items.slice(Math.max(index, 0), index + 1), NextToken: index + 1 < items.length ? String(index + 1) : undefined });
  };
  const associate = (...associations: [string, string?][]) => aws.intercept('ListResolverRuleAssociations',
    paged('ResolverRuleAssociations', associations.map(([ResolverRuleId, Status = 'COMPLETE']) => ({ ResolverRuleId, Status }))));

  test('reads the zones of the VPC, and none of its neighbour', async () => {
    expect(await read()).toEqual({ hostedZones: ['corp.example.com', 'sts.eu-west-1.amazonaws.com'], resolverRules: [], failures: [] });
  });

  test('leaves out the zones of AWS\'s services, on every page', async () => {
    const page = (name, owner, rest = '') => ({
      status: 200,
      xml: `<R><HostedZoneSummaries><HostedZoneSummary><Name>${name}</Name><Owner>${owner}</Owner></HostedZoneSummary></HostedZoneSummaries>${rest}</R>`,
    });
    aws.intercept('ListHostedZonesByVPC', (parameters) => (parameters.has('nexttoken')
      ? page('Hub.example.com.', '<OwningAccount>999999999999</OwningAccount>')
      : page('sts.eu-west-1.amazonaws.com.', '<OwningService>vpce.amazonaws.com</OwningService>', '<NextToken>2</NextToken>')));
    expect((await read()).hostedZones).toEqual(['hub.example.com']);
  });

  test('does not count AWS\'s own rule, and then needs no list of rules', async () => {
    associate([AWS_RULE]);
    expect([(await read()).resolverRules, aws.calls.includes('ListResolverRules')]).toEqual([[], false]);
  });

  test('reads the rules that are associated, with exactly the calls for which the check has permissions', async () => {
    associate([AWS_RULE], ['all'], ['system'], ['delegate', 'CREATING'], ['leaving', 'DELETING']);
    aws.intercept('ListResolverRules', paged('ResolverRules', [
      { Id: AWS_RULE, DomainName: '.', RuleType: 'RECURSIVE' },
      { Id: 'all', DomainName: '.', RuleType: 'FORWARD' },
      { Id: 'system', DomainName: 'amazonaws.com.', RuleType: 'SYSTEM' },
      { Id: 'delegate', DelegationRecord: 'corp.example.com.', RuleType: 'DELEGATE' },
      ...['leaving', 'of another VPC'].map((Id) => ({ Id, DomainName: 'other.', RuleType: 'FORWARD' })),
    ]));
    expect((await read()).resolverRules).toEqual([
      { domain: '.', forwards: true }, { domain: 'amazonaws.com', forwards: false }, { domain: 'corp.example.com', forwards: true },
    ]);
    expect([...new Set(aws.calls)].sort()).toEqual(ROUTE_53_ACTIONS.map((permission) => permission.split(':')[1]));
  });

  test('leaves out only the part whose call is denied', async () => {
    aws.intercept('ListHostedZonesByVPC', xmlRefusal(403, 'AccessDenied'));
    expect(await read()).toEqual({ resolverRules: [], failures: ['route53:ListHostedZonesByVPC denied true'] });
    aws.reset();
    associate(['all']);
    aws.intercept('ListResolverRules', jsonRefusal(400, 'AccessDeniedException'));
    expect(await read()).toEqual({ hostedZones: expect.any(Array), failures: ['route53resolver:ListResolverRules denied true'] });
  });

  test('retries throttling, and gives up on silence', async () => {
    aws.intercept('ListHostedZonesByVPC', atFirst(1, xmlRefusal(400, 'Throttling')));
    expect((await read()).failures).toEqual([]);
    aws.intercept('ListResolverRuleAssociations', silent);
    expect((await read(2_000)).failures).toContain('route53resolver:ListResolverRuleAssociations unreachable true');
  });
});
