import { badBootstrap } from './bad-bootstrap';
import { blockedInside } from './blocked-inside';
import { consoleSigns } from './console-signs';
import { coreDnsUnschedulable } from './coredns-unschedulable';
import { launchFailed } from './launch-failed';
import { noCni } from './no-cni';
import { nodePermissions } from './node-permissions';
import { pathRules } from './paths';
import { roleNotAdmitted } from './role-not-admitted';
import { unverified } from './unverified';
import { vpcDns } from './vpc-dns';
import { Result } from '../../findings/finding';
import { Rule } from '../../findings/rule';
import { TracedCluster } from '../paths/trace';
import { addonSymptoms } from '../symptoms/addons';
import { controlPlaneSymptoms } from '../symptoms/control-plane';
import { coreDnsSymptoms } from '../symptoms/coredns';
import { nodeSymptoms } from '../symptoms/nodes';
import { profileSymptoms } from '../symptoms/profiles';
import { Symptom } from '../symptoms/symptom';

/** The rules that `diagnose` runs, in the order in which a node meets their causes as it starts. */
export const LIVE_RULES: Rule<TracedCluster, Result | Symptom>[] = [
  launchFailed,
  roleNotAdmitted,
  badBootstrap,
  noCni,
  vpcDns,
  ...pathRules,
  blockedInside,
  unverified,
  coreDnsUnschedulable,
  nodePermissions,
  consoleSigns,
  controlPlaneSymptoms,
  nodeSymptoms,
  profileSymptoms,
  coreDnsSymptoms,
  addonSymptoms,
];
