// Times the deploy-time handlers in the lab, beside stock CDK's. Exits with 1 if a target is missed.
// Every invocation is a cold start. `npm run bench -- deploy` bundles the handlers first.
import '../test/support/environment';
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { Option, program } from 'commander';
import { Lab, STOCK_PATCH, withLab } from './deploy/lab';
import { COREDNS_TYPE, NETWORK_TYPE, PROBE_TYPE } from '../lib/formats/steps/properties';
import { Answer } from '../test/lab/cloudformation/custom-resources';
import { asset } from '../test/lab/lambda-function';
import { Service } from '../test/lab/network/hosts';

interface Row {
  readonly what: string;
  readonly result: string;
  readonly target?: string;
  readonly met?: boolean;
}

const ROUNDS = 7;
const MB = 1024 * 1024;
const BEHIND_THE_NAT: Service[] = ['s3', 'sts', 'eks', 'lambda', 'ecr.api', 'ecr.dkr'];
const STOCK_NEEDS: Service[] = ['s3', 'sts', 'eks', 'lambda', 'api'];

const label = (service: Service) => (service === 'api' ? 'the Kubernetes API' : service);
const median = (values: number[]) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];
const under = (what: string, value: number, limit: number, unit: string): Row =>
  ({ what, result: `${value.toFixed(unit === 'MB' ? 1 : 2)} ${unit}`, target: `under ${Number(limit.toFixed(2))} ${unit}`, met: value < limit });

function named(what: string, { Status, Reason, seconds }: Answer, cause: string, limit: number): Row {
  const row = under(what, seconds, limit, 's');
  return Status === 'FAILED' && Reason.includes(cause) ? row : { ...row, result: `not named (${Status})`, met: false };
}

/** Medians of runs taken in turn, so that a busy moment hits all alike. */
async function onSoundNetwork({ account, create }: Lab): Promise<Row[]> {
  const { runs } = account.region.lambda;
  const proofs = {
    [NETWORK_TYPE]: /Traced \d+ paths/,
    [PROBE_TYPE]: /2 reached every host/,
    [STOCK_PATCH]: /deployment.apps\/coredns patched/,
    [COREDNS_TYPE]: /CoreDNS is ready/,
  };
  const samples: { type: string; whole: number; handler: number }[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const [type, proof] of Object.entries(proofs)) {
      const first = runs.length;
      const { Status, Reason, seconds } = await create(type);
      // Behind the provider framework, which is the same for all. Its time holds its own cold start and those of its workers.
      const handler = runs[first + 1];
      if (Status !== 'SUCCESS' || !proof.test(handler.log)) throw new Error(`${type} did not do its work: ${Reason}\n${handler.log}`);
      samples.push({ type, whole: seconds, handler: handler.result!.coldMs / 1000 });
    }
  }
  const time = (type: string, kind: 'whole' | 'handler') => median(samples.filter((sample) => sample.type === type).map((sample) => sample[kind]));
  const [ours, stock] = [time(COREDNS_TYPE, 'handler'), time(STOCK_PATCH, 'handler')];
  return [
    under('Network and Probe on a sound network, handler time', time(NETWORK_TYPE, 'handler') + time(PROBE_TYPE, 'handler'), 5, 's'),
    under('CoreDNS step on a healthy cluster, handler time', ours, 1.2, 's'),
    { what: 'Stock patch on the same cluster, handler time', result: `${stock.toFixed(2)} s` },
    { what: 'CoreDNS step over stock patch', result: (ours / stock).toFixed(3), target: 'at most 1/3', met: ours <= stock / 3 },
    { what: 'The same two, from event to answer', result: `${time(COREDNS_TYPE, 'whole').toFixed(2)} s; stock ${time(STOCK_PATCH, 'whole').toFixed(2)} s` },
  ];
}

/** These wait in real time, for about ten minutes in all. The last leaves the network broken. */
async function withPacketsDropped({ account, create, deleteNatGateways }: Lab): Promise<Row[]> {
  const rows: Row[] = [];
  account.setFaults({ Subnet: { dropped: ['ecr.api'] } });
  rows.push(named('Probe, from event to named cause, with ecr.api dropped unseen by EC2', await create(PROBE_TYPE), 'No connection to ecr.api (', 150));
  account.setFaults({ Subnet: { dnsDropped: true } });
  rows.push(named('The same, with DNS dropped', await create(PROBE_TYPE), 'DNS lookup failed', 150));

  account.setFaults({ Subnet: { dropped: ['api'] } });
  const [probe, coreDns] = await Promise.all([create(PROBE_TYPE), create(COREDNS_TYPE, { TimeoutSeconds: '600' })]);
  rows.push(named('The same, with the API of a new cluster dropped', probe, 'No connection to the Kubernetes API (', 335));
  rows.push(named('CoreDNS step, from event to named cause, with that API dropped', coreDns, 'failed at the TCP step', 335));

  await deleteNatGateways();
  account.setFaults({ Subnet: { dropped: BEHIND_THE_NAT } });
  rows.push(named('Probe, from event to named hop, with the NAT gateways deleted', await create(PROBE_TYPE), 'because the route leads to nat-', 30));
  return rows;
}

async function stockWithPacketsDropped({ account, create }: Lab, services: Service[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const service of services) {
    account.setFaults({ Subnet: { dropped: [service] } });
    const { seconds, Reason } = await create(STOCK_PATCH);
    const said = Reason.split('\n')[0].replace(/[|`]/g, ' ').slice(-100);
    rows.push({ what: `Stock patch with ${label(service)} dropped`, result: `${seconds.toFixed(0)} s: \`${said}\`` });
  }
  return rows;
}

function footprint({ account, stockLayers }: Lab): Row[] {
  const handlers = ['responder', 'probe', 'coredns'] as const;
  const zipped = handlers.reduce((sum, name) => sum + execFileSync('zip', ['-qr', '-', '.'], { cwd: asset(name), maxBuffer: 64 * MB }).length, 0);
  const peakOf = (code: string) => Math.max(...account.region.lambda.runs.filter((run) => run.code === code).map((run) => run.result!.peakMb!));
  return [
    under('Our three handlers, zipped', zipped / MB, 2, 'MB'),
    { what: 'Layers of the stock handler, zipped', result: `${(stockLayers.reduce((sum, layer) => sum + statSync(layer).size, 0) / MB).toFixed(1)} MB` },
    ...handlers.map((name) => under(`Peak memory of ${name}`, peakOf(asset(name)), 256, 'MB')),
  ];
}

async function main() {
  const option = new Option('--stock-dropped [services...]', 'also run the stock patch with packets dropped: up to 15 minutes for each service');
  const { stockDropped = [] } = program.addOption(option.choices(STOCK_NEEDS)).parse().opts<{ stockDropped?: true | Service[] }>();
  const rows = await withLab(async (lab) => [
    ...await onSoundNetwork(lab),
    ...await withPacketsDropped(lab),
    ...footprint(lab),
    ...await stockWithPacketsDropped(lab, stockDropped === true ? STOCK_NEEDS : stockDropped),
  ]);
  console.log('| Measure | Result | Target |\n|---|---|---|');
  for (const { what, result, target = '', met = true } of rows) console.log(`| ${what} | ${result} | ${target}${met ? '' : ': MISSED'} |`);
  process.exitCode = rows.every(({ met = true }) => met) ? 0 : 1;
}

void main();
