/** The probe function's environment. Both variables are read before its code runs. */
export const PROBE_ENVIRONMENT = {
  // Node resolves two names at a time by default, so two that hang would make all the others look dead.
  // https://nodejs.org/api/dns.html#implementation-considerations
  UV_THREADPOOL_SIZE: '64',
  // By default one lost DNS packet costs five seconds. https://man7.org/linux/man-pages/man5/resolv.conf.5.html
  RES_OPTIONS: 'timeout:1 attempts:5',
};
