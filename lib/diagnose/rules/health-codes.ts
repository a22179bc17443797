import { Finding, fix, Fix, SymptomId } from '../../findings/finding';
import { allOf } from '../../findings/fixes/audience';
import { listed } from '../../findings/phrases';
import { Rule } from '../../findings/rule';
import { overwriteAddon } from '../addons';
import { launchIssuesOf } from '../groups';
import { Addon, Issue, LiveCluster } from '../model';
import { addonSymptom, CLUSTER_SYMPTOM, healthSymptom, profileSymptom } from '../symptoms/symptom';

/** EKS's health code names the cause. There is no ID for such a cause, so it is a finding of its own under `unhealthy`. */
export const healthCodes: Rule<LiveCluster> = { id: 'unhealthy', check };

/** These say only that something is wrong. */
const NAME_NO_CAUSE = ['ClusterUnreachable', 'InsufficientNumberOfReplicas', 'InternalFailure', 'NodeCreationFailure', 'Other', 'Unknown'];

/** https://docs.aws.amazon.com/eks/latest/userguide/troubleshooting.html#cluster-health-status */
const EDITS: Record<string, string | undefined> = {
  AddonPermissionFailure: 'give the add-on the role that it needs, by a Pod Identity association or by IRSA',
  AddonSubscriptionNeeded: 'subscribe to the add-on in AWS Marketplace',
  AdmissionRequestDenied: 'let the webhook or the policy that EKS names admit the objects of the add-on, and then update the add-on',
  InsufficientFreeAddresses: 'free some addresses in the subnets that EKS names',
  KmsKeyDisabled: 'enable the KMS key of the cluster again',
  KmsKeyMarkedForDeletion: 'cancel the deletion of the KMS key of the cluster, and enable it',
  StsRegionalEndpointDisabled: 'activate the STS endpoint of this region for the account',
};

function check(cluster: LiveCluster): Finding[] {
  const { groups, addons = [], profiles = [] } = cluster;
  const lagging = { postscript: ['The health of a cluster can take three hours to show a repair.'] };
  return [
    ...describe('the cluster', cluster.issues, CLUSTER_SYMPTOM).map((finding) => ({ ...finding, ...lagging })),
    ...groups.flatMap((group) => describe(group.name, group.issues.filter((issue) => !launchIssuesOf(group).includes(issue)), healthSymptom(group))),
    ...profiles.flatMap((profile) => describe(profile.name, profile.issues, profileSymptom(profile))),
    ...addons.flatMap((addon) => describe(`the add-on ${addon.name}`, addon.issues, addonSymptom(addon), { ConfigurationConflict: resolveConflicts(addon, cluster) })),
  ];
}

function resolveConflicts(addon: Addon, cluster: LiveCluster): Fix {
  const ifRefused = addon.status === 'CREATE_FAILED' ? '. If EKS refuses that, delete the add-on with --preserve, and create it again with that option' : '';
  return fix(`if EKS may overwrite the fields that were changed, update the add-on with --resolve-conflicts OVERWRITE${ifRefused}`, overwriteAddon(addon, cluster));
}

function describe(subject: string, issues: Issue[], symptom: SymptomId, edits: Record<string, Fix | undefined> = {}): Finding[] {
  const codes = issues.map(({ code }) => code).filter((code) => !NAME_NO_CAUSE.includes(code));
  return codes.length === 0 ? [] : [{
    rule: 'unhealthy',
    key: `health of ${subject}`,
    headline: `EKS names what is wrong with ${subject}: ${listed(codes)}.`,
    fixes: [allOf(codes.map((code) => edits[code] ?? fix(EDITS[code] ?? 'restore or correct what EKS names')))],
    explains: [symptom],
    unlessNeeded: [],
  }];
}
