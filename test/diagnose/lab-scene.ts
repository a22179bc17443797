// Runs the diagnosis in this process, through the real SDK, against a made-up account.
import { summaryOf } from './diagnosis';
import { diagnoseCluster } from '../../lib/cli/diagnose';
import { LiveAccount, REGION } from '../lab/live/account';
import { StandInKubernetes } from '../lab/live/kubernetes-api';
import { denied, Intercept, jsonRefusal, LabEc2, throttled, xmlRefusal } from '../lab/moto-ec2';

/** Call it inside a `describe`. */
export function diagnosisScene() {
  let aws: LabEc2;
  let kubernetes: StandInKubernetes;
  let sound: LiveAccount;

  beforeAll(async () => {
    [aws, kubernetes] = await Promise.all([LabEc2.start(), StandInKubernetes.start()]);
    process.env.AWS_ENDPOINT_URL = aws.url;
    sound = await LiveAccount.create(aws, kubernetes.access);
    await sound.vpc.addNat();
  }, 180_000);
  afterAll(() => Promise.all([aws?.stop(), kubernetes?.stop()]));

  function serving(account: LiveAccount) {
    Object.assign(kubernetes, { objects: account.objects, refusals: {}, intercept: undefined }).requests.length = 0;
    return Object.assign(account, { kubernetes });
  }

  return {
    /** An account whose subnets are behind a NAT gateway. All of these share one VPC. */
    account() {
      aws.reset();
      return serving(new LiveAccount(aws, sound.vpc, sound.clusterGroupId, kubernetes.access));
    },
    /** An account with a VPC of its own, which has no way out yet. */
    async isolatedAccount() {
      aws.reset();
      return serving(await LiveAccount.create(aws, kubernetes.access));
    },
  };
}

export async function diagnosis(options = {}, progress = (_line: string) => {}, clock?) {
  const { report: { clusters: [cluster] }, exitCode } = await diagnoseCluster({ cluster: 'lab', region: REGION, kubernetes: true, ...options }, progress, clock);
  return { ...summaryOf(cluster), readAt: undefined, exitCode };
}

export const WITHOUT_KUBERNETES = { kubernetes: false };

const REFUSALS: Record<string, [denial: Intercept, throttle: Intercept]> = {
  ec2: [denied, throttled],
  eks: [jsonRefusal(403, 'AccessDeniedException'), jsonRefusal(429, 'TooManyRequestsException')],
  route53resolver: [jsonRefusal(400, 'AccessDeniedException'), jsonRefusal(400, 'ThrottlingException')],
};

export const refusalsOf = (permission: string) => REFUSALS[permission.split(':')[0]] ?? [xmlRefusal(403, 'AccessDenied'), xmlRefusal(400, 'Throttling')];

export const actionOf = (permission: string) => permission.split(':')[1];
