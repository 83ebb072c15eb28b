# CPack runs this on the staged files, to put them where and how Debian has them.

set(share ${CPACK_TEMPORARY_DIRECTORY}/main/usr/share)
execute_process(COMMAND gzip -9n ${share}/man/man1/hedgerow.1 COMMAND_ERROR_IS_FATAL ANY)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)

# Each package has a copyright file, which refers to the system's copy of the licence.
file(READ ${share}/doc/hedgerow/NOTICE notice)
file(REMOVE ${share}/doc/hedgerow/LICENSE)
set(copyright "On Debian the licence is in /usr/share/common-licenses/Apache-2.0.\n\n${notice}")
file(WRITE ${share}/doc/hedgerow/copyright "${copyright}")
if(EXISTS ${CPACK_TEMPORARY_DIRECTORY}/mpi)
  file(WRITE ${CPACK_TEMPORARY_DIRECTORY}/mpi/usr/share/doc/hedgerow-mpi/copyright "${copyright}")
endif()
