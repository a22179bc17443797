import { guardAwsAuth } from './aws-auth-guard';
import { readyCoreDns } from './coredns';
import { checkNetwork } from './network';
import { probeSubnets } from './probe';
import { StepDefinition } from './respond';
import { AWS_AUTH_TYPE, COREDNS_TYPE, NETWORK_TYPE, PROBE_TYPE } from '../../lib/formats/steps/properties';
import { TIME_LIMITS } from '../../lib/formats/steps/time-limits';

export const STEPS: Record<string, StepDefinition> = {
  [NETWORK_TYPE]: { step: checkNetwork, title: 'The network check', limitMs: TIME_LIMITS[NETWORK_TYPE].stepSeconds * 1000, onlyChecks: true },
  [PROBE_TYPE]: { step: probeSubnets, title: 'The probe', limitMs: TIME_LIMITS[PROBE_TYPE].stepSeconds * 1000, onlyChecks: true },
  [AWS_AUTH_TYPE]: { step: guardAwsAuth, title: 'The guard of aws-auth', limitMs: TIME_LIMITS[AWS_AUTH_TYPE].stepSeconds * 1000, onlyChecks: false },
  [COREDNS_TYPE]: { step: readyCoreDns, title: 'The CoreDNS step', limitMs: TIME_LIMITS[COREDNS_TYPE].stepSeconds * 1000, onlyChecks: false },
};
