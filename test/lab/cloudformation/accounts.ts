import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Account } from './account';
import { LabCluster, startCluster } from '../kubernetes/cluster';
import { LabEc2 } from '../moto-ec2';
import { Region } from '../network/region';
import { stockKubectlIn } from '../stock-kubectl';

/** Starts EC2 and some control planes before the tests of a `describe`, and stops all that they have used after them. */
export function labAccounts(clusterCount: number) {
  const regions: Region[] = [];
  let moto: LabEc2;
  let scratch: string;
  let python: ReturnType<typeof stockKubectlIn>;
  let clusters: Promise<LabCluster[]>;

  function newRegion(name?: string) {
    regions.push(new Region(name));
    return regions.at(-1)!;
  }

  beforeAll(async () => {
    moto = await LabEc2.start();
    scratch = mkdtempSync(join(tmpdir(), 'lab-kubectl-'));
    python = stockKubectlIn(scratch);
    const [hostName] = newRegion().hosts.api;
    // Nothing waits for the control planes here, so they start during the first test.
    clusters = Promise.all(Array.from({ length: clusterCount }, () => startCluster({ hostName })));
  }, 300_000);
  afterAll(() => Promise.all([
    ...[moto, ...regions].map((part) => part.stop()),
    clusters.then((started) => Promise.all(started.map((cluster) => cluster.stop()))),
  ]).then(() => rmSync(scratch, { recursive: true })));

  return {
    clusterAt: async (index: number) => (await clusters)[index],
    /** With `realKubectl`, stock CDK's own handler applies the manifests and patches. */
    newAccount: (cluster?: LabCluster, region?: string, { realKubectl = false } = {}) =>
      new Account(newRegion(region), { ec2: moto, cluster, python: realKubectl ? python : undefined, hasShortPauses: true }),
  };
}
