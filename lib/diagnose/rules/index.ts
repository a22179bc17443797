import { badBootstrap } from './bad-bootstrap';
import { blockedInside } from './blocked-inside';
import { consoleSigns } from './console-signs';
import { coreDnsUnschedulable } from './coredns-unschedulable';
import { healthCodes } from './health-codes';
import { launchFailed } from './launch-failed';
import { mappedTwice } from './mapped-twice';
import { missingAddon } from './missing-addon';
import { noCni } from './no-cni';
import { noFreeAddress } from './no-free-address';
import { nodePermissions } from './node-permissions';
import { pathRules } from './paths';
import { podPermissions } from './pod-permissions';
import { podsCannotStart } from './pods-cannot-start';
import { poolCannotLaunch } from './pool-cannot-launch';
import { roleNotAdmitted } from './role-not-admitted';
import { unknownCaller } from './unknown-caller';
import { unverified } from './unverified';
import { vpcDns } from './vpc-dns';
import { webhookFailing } from './webhook-failing';
import { wrongDnsAddress } from './wrong-dns-address';
import { Result } from '../../findings/finding';
import { Rule } from '../../findings/rule';
import { TracedCluster } from '../paths/trace';
import { addonSymptoms } from '../symptoms/addons';
import { addressSymptoms } from '../symptoms/addresses';
import { backendSymptoms } from '../symptoms/backends';
import { controlPlaneSymptoms } from '../symptoms/control-plane';
import { coreDnsSymptoms } from '../symptoms/coredns';
import { launchSymptoms } from '../symptoms/launches';
import { nodeSymptoms } from '../symptoms/nodes';
import { profileSymptoms } from '../symptoms/profiles';
import { Symptom } from '../symptoms/symptom';
import { waitingPods } from '../symptoms/waiting-pods';
import { workloadSymptoms } from '../symptoms/workloads';

/** The rules that `diagnose` runs, in the order in which a cluster meets their causes as it starts. Of two that are not sure, the earlier wins. */
export const LIVE_RULES: Rule<TracedCluster, Result | Symptom>[] = [
  unknownCaller,
  launchFailed,
  roleNotAdmitted,
  poolCannotLaunch,
  badBootstrap,
  noCni,
  vpcDns,
  nodePermissions,
  ...pathRules,
  blockedInside,
  unverified,
  mappedTwice,
  wrongDnsAddress,
  missingAddon,
  podPermissions,
  noFreeAddress,
  coreDnsUnschedulable,
  podsCannotStart,
  webhookFailing,
  healthCodes,
  consoleSigns,
  controlPlaneSymptoms,
  nodeSymptoms,
  launchSymptoms,
  profileSymptoms,
  addressSymptoms,
  coreDnsSymptoms,
  workloadSymptoms,
  backendSymptoms,
  addonSymptoms,
  waitingPods,
];
