import { ClusterSite, existenceOf, kubectlMentioning, membersOf, setting, undecidedIfOptional } from './sites';
import { Profile } from '../../cluster/contents';
import { Caller } from '../../cluster/model';
import { Selector } from '../../cluster/selectors';
import { ANYTHING } from '../../network/unknown-text';
import { profileIdIn, audienceOf } from '../cdk-internals';
import { entries, field, isUnknown, items, known, text, texts, Value } from '../template/value';

/** Reads each Fargate profile, both as a host of pods and as a caller. */
export function readProfiles(site: ClusterSite, clusterGroupId: string): { host: Profile; caller: Caller }[] {
  return membersOf(site, 'profile').map((profile) => {
    const subnetIds = texts(setting(profile, 'Subnets'));
    const name = `profile "${known(setting(profile, 'FargateProfileName')) ?? profileIdIn(profile.path)}"`;
    const [audience, selectors] = [audienceOf(profile.construct), items(setting(profile, 'Selectors')).map(readSelector)];
    // https://docs.aws.amazon.com/eks/latest/userguide/fargate-logging.html
    const logsToCloudWatch = kubectlMentioning(site, /^(?=.*"aws-logging")(?=.*Name\s+cloudwatch)/is).length > 0;
    return {
      host: { kind: 'profile', id: profile.id, name, audience, exists: existenceOf(profile, site), selectors },
      caller: {
        kind: 'fargate-pods',
        detail: name,
        subnetIds: subnetIds.length > 0 ? subnetIds : undefined,
        groupIds: [clusterGroupId],
        ...undecidedIfOptional([profile], site),
        features: logsToCloudWatch ? [{ kind: 'cloudwatch-logging' }] : [],
        audience,
        startedBy: [profile.id],
      },
    };
  });
}

function readSelector(selector: Value): Selector {
  const labels = field(selector, 'Labels') ?? field(selector, 'labels');
  const pairs = Array.isArray(labels) || isUnknown(labels)
    ? items(labels).map((label) => [field(label, 'Key'), field(label, 'Value')])
    : entries(labels);
  return {
    namespace: text(field(selector, 'Namespace') ?? field(selector, 'namespace')) ?? '',
    labels: Object.fromEntries(pairs.map(([key, value]) => [text(key) ?? ANYTHING, text(value) ?? ''])),
  };
}
