// Decides whether a connection that fails for the probe would fail for the real caller too.
import { Check } from './check-input';
import { ProbedHost } from './probe-hosts';
import { SubnetNames } from '../../lib/cluster/acknowledgements';
import { Caller } from '../../lib/cluster/model';
import { Need } from '../../lib/cluster/need';
import { rulesAbout, rulesExcusing } from '../../lib/findings';
import { RuleId } from '../../lib/findings/catalogue';
import { CLUSTER_GROUP, ProbeProperties } from '../../lib/formats/steps/properties';
import { ConnectionFailure } from '../../lib/kubernetes/connection';
import { NetworkPart } from '../../lib/network/model';

export type Probe = ProbeProperties['Probes'][number];

/** One need of one caller in the probed subnet. */
export interface Use {
  readonly probe: Probe;
  readonly caller: Caller;
  readonly need: Need;
  readonly host: ProbedHost;
}

/** A use whose connection has failed. */
export interface Miss extends Use {
  readonly failure: ConnectionFailure;
}

const ACKNOWLEDGED = 'the app acknowledges it';

/** Errors that come from the network, and not from the probe's own limits or its choice of ciphers. */
const FROM_THE_NETWORK = ['no answer', 'ECONNREFUSED', 'ECONNRESET', 'EHOSTUNREACH', 'ENETUNREACH', 'EPIPE', 'ETIMEDOUT', 'ENOTFOUND', 'EAI_AGAIN'];

export const subnetOf = ({ SubnetId }: Probe): SubnetNames => ({ id: SubnetId, name: SubnetId });

const isAcknowledged = ({ probe, need: { destination } }: Use, rules: RuleId[], { acknowledgements }: Check) =>
  rules.some((rule) => acknowledgements.accepts(rule, { subnet: subnetOf(probe), destination }));

/** The rule to acknowledge in order to get past a fault. */
export const ruleFor = ({ need }: Use, { fault }: ConnectionFailure): RuleId => (fault === 'dns' ? 'vpc-dns' : rulesAbout(need.destination.kind)[0]);

/** Says, as a clause, why no failure of this connection may fail the deployment. Returns nothing if a failure may. */
export function doubtAboutUse(use: Use, check: Check): string | undefined {
  const { caller, need } = use;
  const { kind } = need.destination;
  const bearsOnIt = (part: NetworkPart) => part !== 'endpoints' || kind === 'service';
  const pending = check.properties.Pending?.filter(bearsOnIt) ?? [];
  if (!need.certain) return 'a deployment may succeed without it';
  if (caller.proxied) return 'the caller is given a proxy, which the probe does not use';
  if (caller.groupIds.length === 0 || caller.groupIds.some((id) => id !== CLUSTER_GROUP)) return 'the caller has other security groups than the probe';
  if ((caller.publicIp ?? 'no') !== 'no') return 'the caller may have a public address, and the probe has none';
  if (pending.length > 0) return `the stack has yet to add ${pending.join(', ')}`;
  // The probe often cannot see which hop stops it, so any rule that synth might have named excuses a fault.
  return isAcknowledged(use, rulesExcusing(kind), check) ? ACKNOWLEDGED : undefined;
}

/** Says, as a clause, why this failure may not fail the deployment. Returns nothing if it may, once it is proven or has lasted. */
export function doubtAboutFailure({ host, failure: { fault, detail } }: Miss, { acknowledgements }: Check): string | undefined {
  // Every caller trusts only the cluster's CA for the API. For other hosts it may have been given a firewall's CA.
  if (fault === 'certificate') return host.ca ? undefined : 'the caller may trust a CA that the probe does not';
  if (!FROM_THE_NETWORK.includes(detail)) return 'the error may be the probe\'s own';
  if (!host.exact && (fault === 'dns' || fault === 'tls')) return 'the caller uses another name for this service, which a firewall may allow';
  return fault === 'dns' && acknowledgements.accepts('vpc-dns') ? ACKNOWLEDGED : undefined;
}
