// Runs the `diagnose` command, which only reads.
import { Report } from './assembly';
import { COMMAND_MS, configuredRegion, explainFailure, openAccess } from './aws-access';
import { EXIT, Problem } from './problem';
import { Progress } from './take-snapshot';
import { adviceOnAll } from '../aws/advice';
import { DescribeFailure } from '../aws/failure';
import { diagnose, Diagnosis } from '../diagnose';
import { readLiveCluster } from '../diagnose/collect';
import { Calls } from '../diagnose/collect/calls';
import { listClusters, readClusterFacts } from '../diagnose/collect/read-eks';
import { ClusterCondition } from '../diagnose/conditions';
import { LiveCluster } from '../diagnose/model';
import { counted, listed } from '../findings/phrases';
import { Clock, Deadline, SYSTEM_CLOCK } from '../util/clock';

export interface DiagnoseOptions {
  readonly cluster: string;
  readonly region?: string;
  readonly profile?: string;
  /** False with `--no-kubernetes`. */
  readonly kubernetes: boolean;
  readonly strict?: boolean;
  /** In minutes. */
  readonly wait?: number;
}

export interface Diagnosed {
  readonly report: Report;
  readonly exitCode: number;
  /** A line for standard error, if no warning explains the exit code. */
  readonly remark?: string;
}

interface DiagnosedReading {
  readonly cluster: LiveCluster;
  readonly diagnosis: Diagnosis;
  readonly failures: DescribeFailure[];
}

/** The pause between two readings grows from the first to the second of these, so that a long wait does not use up the account's rate of calls. */
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [4_000, 20_000];

const idsIn = (state: ClusterCondition['state'], { conditions }: Diagnosis) => conditions.filter((one) => one.state === state).map(({ id }) => id);

/** A pipeline may have made its own access entry a moment ago, and EKS takes a while to apply that. */
const NEW_ACCESS_MS = 60_000;

/** One lost call must not end a long wait, and a service that this machine never reaches must not prolong it. */
const MOST_LOSSES_IN_A_ROW = 3;

export async function diagnoseCluster(options: DiagnoseOptions, progress: Progress, clock: Clock = SYSTEM_CLOCK): Promise<Diagnosed> {
  const { cluster: name, profile, wait = 0 } = options;
  const deadline = Deadline.after(wait * 60_000, clock);
  const region = options.region ?? await configuredRegion(profile);
  const access = await openAccess({ region, profile, deadline: Deadline.after(wait * 60_000 + COMMAND_MS, clock) });

  async function read(say: Progress): Promise<DiagnosedReading> {
    const calls = new Calls(access);
    // No progress comes before the first answer, so that a command which cannot run says only why.
    const facts = await readClusterFacts(calls, name, region);
    say(`Cluster ${name} in ${region} is ${facts.status}.`);
    const cluster = await readLiveCluster(calls, facts, options.kubernetes, say);
    return { cluster, diagnosis: diagnose(cluster, profile), failures: calls.failures.all };
  }

  const accessDeadline = deadline.within(NEW_ACCESS_MS);
  function awaitedIn({ cluster, diagnosis }: DiagnosedReading, lossesInARow: number): string[] {
    if (idsIn('failing', diagnosis).length > 0 || deadline.remainingMs() === 0) return [];
    const awaited = diagnosis.conditions.filter(({ state }) => state === 'starting').map(({ id, detail }) => `${id} (${detail})`);
    if (cluster.kubernetes.refusesCaller && accessDeadline.remainingMs() > 0) awaited.push('Kubernetes to know your identity');
    if (lossesInARow > 0 && lossesInARow < MOST_LOSSES_IN_A_ROW) awaited.push('an answer to the calls that failed');
    return awaited;
  }

  try {
    let latest = await read(progress);
    let lastFailure: DescribeFailure | undefined;
    for (let pauseMs = SHORTEST_PAUSE_MS, losses = 0; ; pauseMs *= 1.5) {
      losses = hasLostCalls(latest) ? losses + 1 : 0;
      const awaited = awaitedIn(latest, losses);
      if (awaited.length === 0) break;
      progress(`Waiting up to ${Math.ceil(deadline.remainingMs() / 1000)} s more for ${listed(awaited)} ...`);
      await clock.sleep(Math.min(pauseMs, LONGEST_PAUSE_MS, deadline.remainingMs()));
      try {
        [latest, lastFailure] = [await read(() => {}), undefined];
      } catch (error) {
        if (!(error instanceof DescribeFailure && error.isTransient)) throw error;
        progress(`Could not read the cluster this time (${error.summary}).`);
        lastFailure = error;
      }
    }
    // An earlier reading says nothing of how the wait has ended.
    if (lastFailure) throw lastFailure;
    return { report: reportOf(latest.cluster, latest.diagnosis), ...exitOf(latest, options) };
  } catch (error) {
    if (!(error instanceof DescribeFailure)) throw error;
    throw error.kind === 'not-found'
      ? noSuchCluster(name, region, await listClusters(new Calls(access)))
      : explainFailure(error, { region, profile, serviceName: 'EKS', toAllow: 'Check --cluster, allow the call' });
  } finally {
    access.close();
  }
}

const hasLostCalls = ({ cluster, diagnosis, failures }: DiagnosedReading) =>
  idsIn('unknown', diagnosis).length > 0 && (cluster.kubernetes.hasLostCalls || failures.some(({ isTransient }) => isTransient));

function noSuchCluster(name: string, region: string, others: string[] | undefined): Problem {
  const check = 'Check --region and --profile.';
  const rest = others?.length ? `The clusters there are: ${listed([...others].sort())}.` : `${others ? 'There is no other either. ' : ''}${check}`;
  return new Problem(`There is no cluster ${name} in ${region} that these credentials can see`, rest);
}

function exitOf({ diagnosis, failures }: DiagnosedReading, { strict, wait }: DiagnoseOptions): Omit<Diagnosed, 'report'> {
  const [failing, starting, unknown] = (['failing', 'starting', 'unknown'] as const).map((state) => idsIn(state, diagnosis));
  if (failing.length > 0) return { exitCode: EXIT.findings };
  if (diagnosis.conditions.some(({ id, lacksAws }) => id === 'nodes' && lacksAws)) {
    const remark = ['error: Calls to AWS failed, so the state of the nodes is not known. "Not checked" lists them.', ...adviceOnAll(failures)].join(' ');
    return { exitCode: EXIT.couldNotRun, remark };
  }
  if (wait !== undefined && starting.length > 0) return { exitCode: EXIT.findings, remark: `--wait has run out, and ${listed(starting)} did not come up.` };
  const others = [...starting, ...unknown];
  return strict && others.length > 0 ? { exitCode: EXIT.findings, remark: `--strict fails for ${listed(others)}.` } : { exitCode: EXIT.clean };
}

function reportOf(cluster: LiveCluster, diagnosis: Diagnosis): Report {
  const { name, region, account, version, now, network, vpcId } = cluster;
  const { conditions, subnets, paths, insidePaths, findings, ruledOut, notChecked } = diagnosis;
  const report = {
    cluster: name,
    conditions: conditions.map(({ id, state, detail }) => ({ id, state, detail })),
    verdict: `Cluster ${name} (${region}, account ${account}, Kubernetes ${version}) ${verdictOf(diagnosis)}`,
    region,
    account,
    kubernetesVersion: version,
    readAt: new Date(now).toISOString().replace(/\.\d+Z$/, 'Z'),
    vpc: network?.name ?? vpcId,
    subnets,
    paths,
    insidePaths,
    findings: findings.map((finding) => ({ ...finding, acknowledged: false })),
    ruledOut,
    notChecked,
  };
  return { version: 1, clusters: [report], uncheckedClusters: [], findings: [] };
}

function verdictOf(diagnosis: Diagnosis): string {
  const { conditions, findings, causeCount } = diagnosis;
  const warnings = findings.filter(({ level }) => level === 'warning');
  if (causeCount > 0) return `is not up. Found ${counted(causeCount, 'cause')}${warnings.length > causeCount ? ', and symptoms that have another' : ''}.`;
  if (warnings.length > 0) return 'is not up. Found symptoms, and no certain cause.';
  const { length } = idsIn('unknown', diagnosis);
  const unseen = `Could not see ${length} of the ${conditions.length} conditions.`;
  if (idsIn('starting', diagnosis).length > 0) return `is still starting, or changing.${length > 0 ? ` ${unseen}` : ''}`;
  return length > 0 ? `shows no fault in what could be read. ${unseen}` : 'is up.';
}
