// Runs the `diagnose` command, which only reads.
import { Report } from './assembly';
import { agentFor, configuredRegion, explainFailure } from './aws-access';
import { Problem } from './problem';
import { counted } from './summary';
import { Progress } from './take-snapshot';
import { DescribeFailure } from '../aws/failure';
import { diagnose, Diagnosis } from '../diagnose';
import { readLiveCluster } from '../diagnose/collect';
import { Calls } from '../diagnose/collect/calls';
import { listClusters, readClusterFacts } from '../diagnose/collect/read-eks';
import { LiveCluster } from '../diagnose/model';
import { listed } from '../findings/phrases';

export interface DiagnoseOptions {
  readonly cluster: string;
  readonly region?: string;
  readonly profile?: string;
  /** False with `--no-kubernetes`. */
  readonly kubernetes: boolean;
}

export async function diagnoseCluster(options: DiagnoseOptions, progress: Progress): Promise<Report> {
  const { cluster: name, profile } = options;
  const region = options.region ?? await configuredRegion(profile);
  const calls = new Calls({ region, profile, agentFor });
  try {
    // No progress comes before the first answer, so that a command which cannot run says only why.
    const facts = await readClusterFacts(calls, name, region).catch(async (failure: DescribeFailure) => {
      throw failure.kind === 'not-found'
        ? noSuchCluster(name, region, await listClusters(calls))
        : explainFailure(failure, { region, profile, serviceName: 'EKS', toAllow: 'Check --cluster, allow the call' });
    });
    progress(`Cluster ${name} in ${region} is ${facts.status}.`);
    const cluster = await readLiveCluster(calls, facts, options.kubernetes, progress);
    const diagnosis = diagnose(cluster, profile);
    const { subnets, paths, insidePaths, findings, ruledOut, notChecked } = diagnosis;
    const report = {
      cluster: name,
      vpc: cluster.network?.name ?? cluster.vpcId,
      verdict: `The cluster is ${cluster.status}. ${verdictOf(diagnosis, cluster)}`,
      subnets,
      paths,
      insidePaths,
      findings: findings.map((finding) => ({ ...finding, acknowledged: false })),
      ruledOut,
      notChecked,
    };
    return { version: 1, clusters: [report], uncheckedClusters: [], findings: [] };
  } finally {
    calls.close();
  }
}

function noSuchCluster(name: string, region: string, others: string[] | undefined): Problem {
  const check = 'Check --region and --profile.';
  const rest = others?.length ? `The clusters there are: ${listed([...others].sort())}.` : `${others ? 'There is no other either. ' : ''}${check}`;
  return new Problem(`There is no cluster ${name} in ${region} that these credentials can see`, rest);
}

function verdictOf({ findings, notChecked }: Diagnosis, { kubernetes: { nodes, coreDns } }: LiveCluster): string {
  const warnings = findings.filter(({ level }) => level === 'warning');
  const causes = warnings.filter(({ rule }) => rule !== 'unhealthy');
  if (causes.length > 0) return `Found ${counted(causes.length, 'cause')} of trouble${warnings.length > causes.length ? ', and a symptom with no known cause' : ''}.`;
  const gaps = notChecked.length > 0 ? ' Not everything could be checked.' : '';
  if (warnings.length > 0) return `It is not healthy, and no certain cause was found.${gaps}`;
  const unseen = [...nodes ? [] : ['its nodes are Ready'], ...coreDns === undefined ? ['CoreDNS runs'] : []];
  if (unseen.length > 0) {
    return `No fault was found in what could be read, but it is not known whether ${listed(unseen)}. `
      + 'If the cluster does not work, clear what "Not checked" lists, and run this again.';
  }
  return `No fault was found${findings.length > 0 ? ' that shows now, but read the note' : ''}.${gaps}`;
}
